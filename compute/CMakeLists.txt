troupe_library(compute
  SOURCES arena.cpp conformance.cpp difference.cpp packing.cpp page_pool.cpp real_size_check.cpp
          reference_backend.cpp)
