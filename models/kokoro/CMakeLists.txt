troupe_library(kokoro_network
  SOURCES albert.cpp blocks.cpp decoder.cpp generator.cpp network.cpp prosody.cpp source.cpp
  LINKS Troupe::layers)
