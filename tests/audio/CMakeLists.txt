troupe_test(audio SOURCES condensed_test.cpp cutter_test.cpp g711_test.cpp mel_test.cpp
  LINKS Troupe::audio)
