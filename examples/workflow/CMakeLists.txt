cmake_minimum_required(VERSION 3.25)
project(workflow LANGUAGES CXX)

if(NOT TARGET Troupe::runtime)
  find_package(Troupe REQUIRED COMPONENTS runtime)
endif()

add_executable(workflow main.cpp)
target_link_libraries(workflow PRIVATE Troupe::runtime)
