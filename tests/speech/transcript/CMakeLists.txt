troupe_test(transcript SOURCES cues_test.cpp formats_test.cpp LINKS Troupe::transcript Boost::json)
