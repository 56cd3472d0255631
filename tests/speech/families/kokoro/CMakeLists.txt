troupe_test(kokoro SOURCES text_test.cpp LINKS Troupe::kokoro_family)
