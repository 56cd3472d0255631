troupe_library(resampler SOURCES ../resampler.cpp LINKS PkgConfig::TroupeSoxr)
troupe_library(audio_file
  SOURCES audio_file.cpp byte_input.cpp byte_source.cpp container.cpp decoder.cpp encoder.cpp
          file_end.cpp joined_decoder.cpp mono_mixer.cpp recognise_format.cpp signatures.cpp
          timeline.cpp truncation.cpp voice_recording.cpp
  LINKS Troupe::resampler PkgConfig::TroupeFFmpeg)
