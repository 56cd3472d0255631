troupe_library(pyannote_network SOURCES network.cpp sincnet.cpp LINKS Troupe::layers)
