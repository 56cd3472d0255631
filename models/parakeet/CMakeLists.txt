troupe_library(parakeet_network
  SOURCES conformer.cpp decoder.cpp encoder.cpp subsampling.cpp LINKS Troupe::layers)
