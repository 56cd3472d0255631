add_executable(runtime_bench runtime/bare_chain.cpp runtime/main.cpp)
troupe_configure(runtime_bench)
target_link_libraries(runtime_bench PRIVATE Troupe::runtime)
set_target_properties(runtime_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

if(TROUPE_SPEECH)
  add_subdirectory(gpu)

  add_executable(waiting_node cluster/waiting_node.cpp)
  troupe_configure(waiting_node)
  target_link_libraries(waiting_node PRIVATE Troupe::cluster Troupe::whisper)
  set_target_properties(waiting_node PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

  add_executable(hardware_bench hardware/main.cpp)
  troupe_configure(hardware_bench)
  target_link_libraries(hardware_bench PRIVATE Troupe::config Troupe::cpu Troupe::base)
  set_target_properties(hardware_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()
