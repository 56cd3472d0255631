troupe_library(children SOURCES child_process.cpp process_pool.cpp LINKS Troupe::runtime)
