troupe_library(cpu
  SOURCES alignment.cpp attention.cpp convolution.cpp cpu_backend.cpp fft_convolution.cpp
          instruction_sets.cpp linear.cpp thread_pool.cpp workspace.cpp kernels/float_kernels.cpp
          kernels/int8_portable.cpp
  LINKS Troupe::compute PkgConfig::TroupeHighway Threads::Threads)

# How a kernel is compiled must not depend on which others are near it.
set_target_properties(troupe_cpu PROPERTIES UNITY_BUILD OFF)
# A fused multiply-add that the compiler chose could differ between tile shapes.
target_compile_options(troupe_cpu PRIVATE -ffp-contract=off)
# The sanitizers' level compiles quickly, but is too slow for arithmetic.
target_compile_options(troupe_cpu PRIVATE $<$<CONFIG:Sanitized>:-O1>)

function(add_int8_kernel name)
  target_sources(troupe_cpu PRIVATE kernels/int8_${name}.cpp)
  set_source_files_properties(kernels/int8_${name}.cpp PROPERTIES COMPILE_OPTIONS "${ARGN}")
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_compile_definitions(troupe_cpu PRIVATE "HWY_DISABLED_TARGETS=(~(HWY_AVX3|HWY_AVX2|HWY_SSSE3|HWY_EMU128|HWY_SCALAR))")
  add_int8_kernel(ssse3 -mssse3)
  add_int8_kernel(avx2 -mavx2)
  add_int8_kernel(avx_vnni -mavx2 -mavxvnni)
  add_int8_kernel(avx512_vnni -mavx512f -mavx512vnni)
  add_int8_kernel(amx -mamx-tile -mamx-int8)
else()
  # Tiles are arrays of vectors, which scalable instruction sets do not allow.
  target_compile_definitions(troupe_cpu PRIVATE HWY_COMPILE_ONLY_STATIC)
endif()
if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  add_int8_kernel(neon_dot -march=armv8.2-a+dotprod)
endif()
