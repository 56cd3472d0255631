troupe_test(load SOURCES load_test.cpp LINKS Troupe::load)
