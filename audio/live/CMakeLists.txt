troupe_library(live_audio
  SOURCES live_audio.cpp live_resampler.cpp pcm_decoder.cpp turn_detector.cpp voice_detector.cpp
          window_plan.cpp window_reader.cpp
  LINKS Troupe::audio Troupe::digest)
