troupe_library(layers SOURCES loader.cpp LINKS Troupe::compute)
