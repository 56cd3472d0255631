find_program(TROUPE_CCACHE ccache)
if(TROUPE_CCACHE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${TROUPE_CCACHE})
endif()

# Gives one of our targets the project's language level, include paths and warnings.
function(troupe_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/include
                                       PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers
                                           $<$<BOOL:${TROUPE_WERROR}>:-Werror>)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_EXTENSIONS OFF)
endfunction()

# troupe_library(NAME SOURCES ... [LINKS ...]) makes the static library Troupe::NAME.
function(troupe_library name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LINKS" ${ARGN})
  add_library(troupe_${name} STATIC ${ARG_SOURCES})
  add_library(Troupe::${name} ALIAS troupe_${name})
  troupe_configure(troupe_${name})
  target_link_libraries(troupe_${name} PUBLIC ${ARG_LINKS})
endfunction()

# troupe_test(NAME SOURCES ... [LINKS ...]) makes one Boost.Test program and its CTest entry.
function(troupe_test name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LINKS" ${ARGN})
  add_executable(${name}_test ${ARG_SOURCES})
  troupe_configure(${name}_test)
  target_link_libraries(${name}_test PRIVATE Troupe::test_support ${ARG_LINKS})
  add_test(NAME ${name} COMMAND ${name}_test)
  set_tests_properties(${name} PROPERTIES TIMEOUT 900)
endfunction()
