troupe_test(whisper
  SOURCES caption_test.cpp gaps_test.cpp guards_test.cpp language_choice_test.cpp live_test.cpp
          model_test.cpp neighbours_test.cpp splice_test.cpp words_test.cpp
  LINKS Troupe::whisper)
