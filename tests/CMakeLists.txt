troupe_library(test_support
  SOURCES support/main.cpp
  LINKS Boost::unit_test_framework)

if(TROUPE_SPEECH)
  add_subdirectory(audio/file)
endif()
