troupe_test(stream_profile SOURCES stream_profile_test.cpp LINKS Troupe::lockstep_family)
