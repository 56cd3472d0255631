troupe_library(base SOURCES json.cpp printable.cpp replace_file.cpp suggestion.cpp)
