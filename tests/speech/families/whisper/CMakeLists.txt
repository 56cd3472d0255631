troupe_test(whisper
  SOURCES guards_test.cpp language_choice_test.cpp model_test.cpp
  LINKS Troupe::whisper)
