find_program(TROUPE_CCACHE ccache)
if(TROUPE_CCACHE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${TROUPE_CCACHE})
endif()

# Gives one of our targets the project's language level, include paths and warnings.
function(troupe_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target}
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
    PRIVATE ${PROJECT_SOURCE_DIR})
  # With no build type CMake does not optimise, and the kernels would be many times slower.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers
                                           $<$<CONFIG:>:-O3> $<$<BOOL:${TROUPE_WERROR}>:-Werror>)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_EXTENSIONS OFF)
  # Most of a source's time goes to the headers and templates of CAF, Boost and the standard library.
  # Sources that are compiled together pay for those once. Their own names must then differ.
  if(TROUPE_UNITY)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 16)
    # CMake includes them by their full paths. Those must not keep checkouts from sharing the
    # compiler's cache, and GCC must not warn of the sources as if they were headers.
    target_compile_options(${target} PRIVATE -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=
                                             $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  endif()
endfunction()

# troupe_library(NAME SOURCES ... [LINKS ...]) makes the static library Troupe::NAME.
function(troupe_library name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LINKS" ${ARGN})
  add_library(troupe_${name} STATIC ${ARG_SOURCES})
  add_library(Troupe::${name} ALIAS troupe_${name})
  troupe_configure(troupe_${name})
  target_link_libraries(troupe_${name} PUBLIC ${ARG_LINKS})
  set_target_properties(troupe_${name} PROPERTIES EXPORT_NAME ${name})
  if(NOT TROUPE_INSTALL)
    set_target_properties(troupe_${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
  set_property(GLOBAL APPEND PROPERTY TROUPE_LIBRARIES_OF_${troupe_part} troupe_${name})
endfunction()

# troupe_embed(NAME HEADER ... FUNCTION ... FOLDER ... FILES ...) makes the library Troupe::NAME. It
# defines the function that the header declares, which maps the files' names to their bytes.
function(troupe_embed name)
  cmake_parse_arguments(ARG "" "HEADER;FUNCTION;FOLDER" "FILES" ${ARGN})
  set(script ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
  add_custom_command(OUTPUT ${name}.cpp DEPENDS ${script} ${ARG_FILES} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DHEADER=${ARG_HEADER} -DFUNCTION=${ARG_FUNCTION} -DFOLDER=${ARG_FOLDER}
            "-DFILES=${ARG_FILES}" -DOUTPUT=${name}.cpp -P ${script})
  troupe_library(${name} SOURCES ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  set_target_properties(troupe_${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD OFF)
endfunction()

# troupe_add_part(PART REQUIRED|QUIET FOLDER...) adds the libraries that make up one component.
set(troupe_parts "")
macro(troupe_add_part part mode)
  troupe_find(${part} ${mode})
  if(TROUPE_MISSING)
    message(STATUS "Troupe::${part} is left out; it needs ${TROUPE_MISSING}")
  else()
    set(troupe_part ${part})
    foreach(folder ${ARGN})
      add_subdirectory(${folder})
    endforeach()
    unset(troupe_part)
    list(APPEND troupe_parts ${part})
  endif()
endmacro()

# troupe_test(NAME SOURCES ... [LINKS ...]) makes one Boost.Test program and its CTest entry.
function(troupe_test name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LINKS" ${ARGN})
  add_executable(${name}_test ${ARG_SOURCES})
  troupe_configure(${name}_test)
  target_link_libraries(${name}_test PRIVATE Troupe::test_support ${ARG_LINKS})
  add_test(NAME ${name} COMMAND ${name}_test)
  # The expected results are a CPU's, also on a machine with a GPU.
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 ENVIRONMENT CUDA_VISIBLE_DEVICES=)
endfunction()
