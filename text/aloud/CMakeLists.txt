troupe_library(spoken_text SOURCES markdown.cpp phonemes.cpp spoken_english.cpp
  LINKS Troupe::base Troupe::text PkgConfig::TroupeMd4c)
