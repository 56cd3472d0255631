troupe_library(spoken_text
  SOURCES characters.cpp lexicon.cpp markdown.cpp phonemes.cpp pronunciation.cpp spoken_english.cpp
          word_ranges.cpp words.cpp
  LINKS Troupe::base Troupe::text PkgConfig::TroupeMd4c)
