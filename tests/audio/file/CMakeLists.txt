troupe_test(audio_file
  SOURCES damaged_test.cpp formats_test.cpp inputs_test.cpp joined_test.cpp timeline_test.cpp
  LINKS Troupe::audio_file)
troupe_test(resampler SOURCES ../resampler_test.cpp LINKS Troupe::resampler)
