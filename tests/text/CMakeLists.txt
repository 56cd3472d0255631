troupe_test(text
  SOURCES chinese_script_test.cpp languages_test.cpp token_table_test.cpp tokenizer_test.cpp utf8_test.cpp
  LINKS Troupe::whisper)
troupe_test(spoken_text
  SOURCES lexicon_test.cpp phonemes_test.cpp pronunciation_test.cpp spoken_test.cpp words_test.cpp
  LINKS Troupe::espeak Troupe::spoken_text)
troupe_test(lines SOURCES breaks_test.cpp LINKS Troupe::lines)
