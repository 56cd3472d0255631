# The parts that see no CUDA header serve the stand-in's build too.
add_library(gpu_check_parts OBJECT
  conformance.cpp main.cpp speaker_networks.cpp stored_model.cpp transcription.cpp)
troupe_configure(gpu_check_parts)
target_link_libraries(gpu_check_parts PUBLIC Troupe::load Troupe::vits_network Troupe::whisper)

# troupe_gpu_check(NAME LINKS...) makes a program that also runs from the bundle of scripts/gpu-check.
# The old kind of search path is used since it holds for the libraries' own libraries too.
function(troupe_gpu_check name)
  add_executable(${name} ${PROJECT_SOURCE_DIR}/bench/gpu/kernel_times.cpp)
  troupe_configure(${name})
  target_link_libraries(${name} PRIVATE ${ARGN} gpu_check_parts)
  target_link_options(${name} PRIVATE LINKER:--disable-new-dtags)
  set_target_properties(${name} PROPERTIES
    BUILD_RPATH $ORIGIN/libraries RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endfunction()

if(TROUPE_HAS_CUDA)
  troupe_gpu_check(gpu_check CUDA::toolkit)
  # Lint sees its source through the stand-in's build, which every machine has.
  set_target_properties(gpu_check PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endif()
