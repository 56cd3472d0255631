# Apart from Troupe::text, so that only a program that makes subtitles loads ICU's 30 MB of data.
troupe_library(lines SOURCES breaks.cpp width.cpp LINKS Troupe::base Troupe::text PkgConfig::TroupeICU)
