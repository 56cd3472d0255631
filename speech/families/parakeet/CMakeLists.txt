troupe_library(parakeet_family
  SOURCES config.cpp family.cpp languages.cpp reading.cpp sequence.cpp walk.cpp
  LINKS Troupe::asr Troupe::parakeet_network)
