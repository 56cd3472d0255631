troupe_test(bounded_json SOURCES bounded_json_test.cpp LINKS Troupe::json_parser)
