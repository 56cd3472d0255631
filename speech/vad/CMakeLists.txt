troupe_library(vad SOURCES detector.cpp frame_batcher.cpp
  LINKS Troupe::backends Troupe::hub Troupe::live_audio)
