troupe_library(transcript
  SOURCES cues.cpp formats.cpp timed_words.cpp transcript.cpp verbose_json.cpp
  LINKS Troupe::base Troupe::text PkgConfig::TroupeUtf8proc)
