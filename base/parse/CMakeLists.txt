troupe_library(json_parser SOURCES bounded_json.cpp LINKS Boost::json)
