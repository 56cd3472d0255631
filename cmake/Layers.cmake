cmake_policy(VERSION 3.25)

# cmake -DROOT=FOLDER -P Layers.cmake checks that dependencies point one way.
#
# The folders, from the lowest. Each may use itself and those before it. The folders that one * stands
# for are siblings, which may not use one another.
set(troupe_layers
  include base config messages actors compute cpu gpu hub text audio models/layers models/*
  speech speech/vad speech/asr speech/tts speech/speakers speech/families/* speech/families loadgen server
  cli python fixtures)

# Sets `part` to the folder of that list which holds the file at `path`, and `rank` to its place.
# What is in none, such as a test, ranks above them all.
function(troupe_layer_of path part rank)
  cmake_path(GET path PARENT_PATH folder)
  while(NOT folder STREQUAL "")
    cmake_path(GET folder PARENT_PATH parent)
    list(FIND troupe_layers ${folder} place)
    if(place EQUAL -1)
      list(FIND troupe_layers ${parent}/* place)
    endif()
    if(place GREATER -1)
      set(${part} ${folder} PARENT_SCOPE)
      set(${rank} ${place} PARENT_SCOPE)
      return()
    endif()
    set(folder "${parent}")
  endwhile()
  string(REGEX MATCH "^[^/]*" top ${path})
  list(LENGTH troupe_layers place)
  set(${part} ${top} PARENT_SCOPE)
  set(${rank} ${place} PARENT_SCOPE)
endfunction()

# Fails if a C++ file under `root` includes a header that its folder may not use.
function(troupe_check_layers root)
  set(patterns "")
  foreach(layer IN LISTS troupe_layers ITEMS tests bench)
    list(APPEND patterns ${root}/${layer}/*.[ch]pp ${root}/${layer}/*.cu ${root}/${layer}/*.cuh
                         ${root}/${layer}/*.inc)
  endforeach()
  file(GLOB_RECURSE files RELATIVE ${root} ${patterns})
  foreach(file IN LISTS files)
    troupe_layer_of(${file} user user_rank)
    file(STRINGS ${root}/${file} lines REGEX "^#include \"[^\"]+/")
    list(FILTER lines EXCLUDE REGEX "\"troupe/")
    foreach(line IN LISTS lines)
      string(REGEX REPLACE "^#include \"([^\"]+)\".*" "\\1" header "${line}")
      troupe_layer_of(${header} used used_rank)
      if(used_rank GREATER_EQUAL user_rank AND NOT used STREQUAL user AND EXISTS ${root}/${header})
        message(SEND_ERROR "${file} includes ${header}, but ${user} may not use ${used}")
      endif()
    endforeach()
  endforeach()
endfunction()

troupe_check_layers(${ROOT})
