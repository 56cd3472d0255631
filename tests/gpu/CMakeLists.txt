find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS context)

# A shared library under cuBLAS's name, so that the backend loads it as it would the real one.
add_library(cuda_stand_in SHARED
  stand_in/cards.cpp stand_in/cublas.cpp stand_in/runtime.cpp stand_in/tensor_cores.cpp
  stand_in/threads.cpp)
troupe_configure(cuda_stand_in)
target_include_directories(cuda_stand_in PUBLIC stand_in/include)
target_link_libraries(cuda_stand_in PRIVATE Boost::context)
target_compile_options(cuda_stand_in
  PUBLIC -Wno-unknown-pragmas PRIVATE -O3 -fno-semantic-interposition)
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
  SOURCES choice_test.cpp feeding_test.cpp synthesis_test.cpp transcription_test.cpp
  LINKS gpu_on_host Troupe::piper Troupe::whisper)
# With sanitizers these sizes would take many minutes, and the small trials reach the same code.
if(NOT CMAKE_BUILD_TYPE STREQUAL "Sanitized")
  troupe_test(gpu_real_sizes SOURCES real_sizes_test.cpp LINKS gpu_on_host)
endif()

troupe_gpu_check(gpu_check_on_host gpu_on_host)
target_sources(gpu_check_on_host PRIVATE one_card.cpp)
add_test(NAME gpu_kernel_times COMMAND gpu_check_on_host --small kernels)

# The same with a fault in one kernel, which the rehearsal must find: a row gets the next one's bias.
set(sound_kernel ${PROJECT_SOURCE_DIR}/gpu/kernels/store.cu)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sound_kernel})
file(READ ${sound_kernel} kernel)
string(REPLACE "read(key_bias, 0, row)" "read(key_bias, 0, row + 1)" kernel "${kernel}")
file(CONFIGURE OUTPUT faulty_store.cpp CONTENT "${kernel}" @ONLY)
troupe_gpu_check(gpu_check_with_fault cuda_stand_in)
target_sources(gpu_check_with_fault PRIVATE one_card.cpp ${CMAKE_CURRENT_BINARY_DIR}/faulty_store.cpp
  "$<FILTER:$<TARGET_OBJECTS:gpu_on_host>,EXCLUDE,/store[.]cu>")
set_target_properties(gpu_check_with_fault PROPERTIES
  EXCLUDE_FROM_ALL ON EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD OFF)

if(TROUPE_HAS_CUDA)
  troupe_test(cublas SOURCES cublas_test.cpp LINKS Troupe::gpu CUDA::toolkit)
  # Only so that lint reaches it.
  add_library(no_gpu OBJECT EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/gpu/no_gpu.cpp)
  troupe_configure(no_gpu)
endif()
