troupe_library(silero_network SOURCES network.cpp LINKS Troupe::layers)
