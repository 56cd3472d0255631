troupe_library(campplus_family SOURCES family.cpp
  LINKS Troupe::audio Troupe::campplus_network Troupe::speaker_networks Troupe::torch_checkpoint)
