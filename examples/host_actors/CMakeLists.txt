cmake_minimum_required(VERSION 3.25)
project(host_actors LANGUAGES CXX)

if(NOT TARGET Troupe::runtime)
  find_package(Troupe REQUIRED COMPONENTS runtime)
endif()

add_executable(host_actors main.cpp)
target_link_libraries(host_actors PRIVATE Troupe::runtime)
