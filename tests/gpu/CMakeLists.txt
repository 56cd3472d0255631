find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS context)

# A shared library under cuBLAS's name, so that the backend loads it as it would the real one.
add_library(cuda_stand_in SHARED
  stand_in/cards.cpp stand_in/cublas.cpp stand_in/runtime.cpp stand_in/tensor_cores.cpp
  stand_in/threads.cpp)
troupe_configure(cuda_stand_in)
target_include_directories(cuda_stand_in PUBLIC stand_in/include)
target_link_libraries(cuda_stand_in PRIVATE Boost::context)
target_compile_options(cuda_stand_in
  PUBLIC -fno-strict-aliasing -Wno-unknown-pragmas PRIVATE -O3 -fno-semantic-interposition)
set_target_properties(cuda_stand_in PROPERTIES OUTPUT_NAME cublas SOVERSION 0)

# As objects, so that a test gets these and nothing of Troupe::gpu.
add_library(gpu_on_host OBJECT ${troupe_gpu_sources})
set_source_files_properties(${troupe_gpu_sources} PROPERTIES LANGUAGE CXX)
troupe_configure(gpu_on_host)
set_target_properties(gpu_on_host PROPERTIES UNITY_BUILD OFF)  # As nvcc sees the kernels.
target_compile_options(gpu_on_host PRIVATE $<$<CONFIG:Sanitized>:-O1>)
target_link_libraries(gpu_on_host PUBLIC cuda_stand_in Troupe::compute ${CMAKE_DL_LIBS})
target_compile_definitions(gpu_on_host PRIVATE TROUPE_CUBLAS_FOLDER="")

troupe_test(gpu
  SOURCES backend_test.cpp faults_test.cpp stand_in_test.cpp
  LINKS gpu_on_host Troupe::whisper_network)
troupe_test(gpu_runtime
  SOURCES choice_test.cpp synthesis_test.cpp transcription_test.cpp
  LINKS gpu_on_host Troupe::piper Troupe::whisper)

set(bench_sources kernel_times.cpp main.cpp whisper_times.cpp)
list(TRANSFORM bench_sources PREPEND ${PROJECT_SOURCE_DIR}/bench/gpu/)
add_executable(gpu_bench_on_host ${bench_sources} one_card.cpp)
troupe_configure(gpu_bench_on_host)
target_link_libraries(gpu_bench_on_host
  PRIVATE gpu_on_host Troupe::vits_network Troupe::whisper_network)
add_test(NAME gpu_bench COMMAND gpu_bench_on_host --small network kernels whisper)

if(TROUPE_HAS_CUDA)
  troupe_test(cublas SOURCES cublas_test.cpp LINKS Troupe::gpu CUDA::toolkit)
  # Only so that lint reaches it.
  add_library(no_gpu OBJECT EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/gpu/no_gpu.cpp)
  troupe_configure(no_gpu)
endif()
