find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_native NB_SUPPRESS_WARNINGS
  native/formats.cpp native/mailbox.cpp native/module.cpp native/process.cpp native/requests.cpp
  native/settings.cpp)
troupe_configure(_native)
target_compile_definitions(_native PRIVATE TROUPE_VERSION="${PROJECT_VERSION}")
target_link_libraries(_native PRIVATE Troupe::every_adapter)
# Other packages in the process have their own CUDA runtime, Boost and the like.
target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL)

if(SKBUILD)
  install(TARGETS _native LIBRARY DESTINATION troupe)
  install(TARGETS troupe RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR})
endif()
