troupe_library(lockstep
  SOURCES config.cpp model.cpp sequence.cpp stream.cpp stream_profile.cpp turn_reader.cpp
  LINKS Troupe::backends Troupe::live Troupe::models Troupe::runtime Troupe::text)
