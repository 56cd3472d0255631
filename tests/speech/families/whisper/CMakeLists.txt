troupe_test(whisper
  SOURCES gaps_test.cpp guards_test.cpp language_choice_test.cpp model_test.cpp
  LINKS Troupe::whisper)
