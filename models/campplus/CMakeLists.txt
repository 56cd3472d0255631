troupe_library(campplus_network SOURCES dense_tdnn.cpp front_end.cpp LINKS Troupe::layers)
