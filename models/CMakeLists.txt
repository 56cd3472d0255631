troupe_library(models
  SOURCES whisper/alignment.cpp whisper/decoder.cpp whisper/encoder.cpp whisper/frames.cpp
          whisper/layers.cpp
  LINKS Troupe::compute)
