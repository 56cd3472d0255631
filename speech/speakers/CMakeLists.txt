troupe_library(speaker_networks SOURCES network_adapter.cpp
  LINKS Troupe::backends Troupe::hub Troupe::runtime)
