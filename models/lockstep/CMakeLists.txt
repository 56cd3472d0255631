troupe_library(lockstep_network SOURCES network.cpp stack.cpp LINKS Troupe::layers)
