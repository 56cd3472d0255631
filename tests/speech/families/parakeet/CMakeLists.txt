troupe_test(parakeet SOURCES reading_test.cpp LINKS Troupe::parakeet_family)
