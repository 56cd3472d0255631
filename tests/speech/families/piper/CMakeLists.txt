troupe_test(piper SOURCES synthesis_test.cpp LINKS Troupe::piper)
