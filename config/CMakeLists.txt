troupe_library(config SOURCES machine.cpp validate.cpp)
