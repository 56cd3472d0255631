cmake_minimum_required(VERSION 3.25)
project(transcribe LANGUAGES CXX)

if(NOT TARGET Troupe::runtime)
  find_package(Troupe REQUIRED COMPONENTS whisper audio_file)
endif()

add_executable(transcribe main.cpp)
target_link_libraries(transcribe PRIVATE Troupe::whisper Troupe::audio_file)

add_executable(diarize diarize.cpp)
target_link_libraries(diarize PRIVATE Troupe::whisper Troupe::audio_file)
