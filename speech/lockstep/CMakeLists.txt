troupe_library(lockstep
  SOURCES config.cpp model.cpp sequence.cpp stream.cpp turn_reader.cpp
  LINKS Troupe::backends Troupe::live Troupe::lockstep_network Troupe::runtime Troupe::text)
