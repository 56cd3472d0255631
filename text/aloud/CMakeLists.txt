troupe_library(spoken_text
  SOURCES characters.cpp html.cpp lexicon.cpp markdown.cpp other_languages.cpp phonemes.cpp
          pronunciation.cpp region.cpp units.cpp word_ranges.cpp words.cpp
          english/abbreviations.cpp english/codes.cpp english/dates.cpp english/fractions.cpp
          english/measures.cpp english/numbers.cpp english/prices.cpp english/roman_numerals.cpp
          english/signs.cpp english/spelling.cpp
  LINKS Troupe::base Troupe::text PkgConfig::TroupeICUFormats PkgConfig::TroupeMd4c)
