troupe_library(lockstep_family SOURCES config.cpp family.cpp sequence.cpp stream.cpp stream_profile.cpp
  LINKS Troupe::asr Troupe::lockstep_network)
