set(sources blas.cpp cards.cpp gpu_backend.cpp kv_pages.cpp pool.cpp status.cpp stream.cpp)
list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
file(GLOB kernels kernels/*.cu)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS kernels)
# The tests compile the very same files for the host.
set(troupe_gpu_sources ${sources} ${kernels} PARENT_SCOPE)

if(NOT TROUPE_HAS_CUDA)
  troupe_library(gpu SOURCES no_gpu.cpp LINKS Troupe::compute)
  return()
endif()

troupe_library(gpu SOURCES ${sources} LINKS Troupe::compute)
troupe_add_kernels(troupe_gpu ${kernels})
target_link_libraries(troupe_gpu PRIVATE CUDA::cudart_static ${CMAKE_DL_LIBS})
target_compile_definitions(troupe_gpu PRIVATE TROUPE_CUBLAS_FOLDER="${CUDAToolkit_LIBRARY_DIR}")
# Lint sees these files through the tests' build of them, which every machine has.
set_target_properties(troupe_gpu PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
