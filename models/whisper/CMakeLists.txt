troupe_library(whisper_network
  SOURCES alignment.cpp decoder.cpp encoder.cpp frames.cpp LINKS Troupe::layers)
