troupe_library(backends SOURCES backends.cpp LINKS Troupe::config Troupe::cpu Troupe::gpu)
