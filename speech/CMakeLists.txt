troupe_library(backends SOURCES backends.cpp device_news.cpp
  LINKS Troupe::base Troupe::config Troupe::cpu Troupe::gpu)
