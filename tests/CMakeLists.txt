troupe_library(test_support
  SOURCES support/main.cpp
  LINKS Boost::unit_test_framework)

if(TROUPE_SPEECH)
  add_subdirectory(audio/file)
  add_subdirectory(cli)
  add_subdirectory(speech/files)
  add_subdirectory(speech/hub)
  add_subdirectory(speech/text)
  add_subdirectory(speech/transcript)
  troupe_test(cpu
    SOURCES cpu/arena_test.cpp cpu/cpu_backend_test.cpp cpu/thread_pool_test.cpp
    LINKS Troupe::cpu)
endif()
