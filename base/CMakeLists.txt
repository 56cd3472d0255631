troupe_library(base SOURCES json.cpp printable.cpp)
