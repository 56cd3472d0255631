cmake_minimum_required(VERSION 3.25)
project(Troupe VERSION 0.1.0 LANGUAGES CXX)

option(TROUPE_SPEECH "Build the speech models and the troupe program" ON)
option(TROUPE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(TROUPE_WERROR "Treat warnings as errors" OFF)

include(cmake/Targets.cmake)
include(cmake/Dependencies.cmake)

add_subdirectory(config)
add_subdirectory(actors)

if(TROUPE_SPEECH)
  add_subdirectory(compute)
  add_subdirectory(cpu)
  add_subdirectory(models)
  add_subdirectory(audio)
  add_subdirectory(speech)
  add_subdirectory(cli)
endif()

if(TROUPE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
