troupe_library(layers SOURCES loader.cpp lstm.cpp packed_cache.cpp LINKS Troupe::compute Troupe::hub)
