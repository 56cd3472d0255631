troupe_library(compute SOURCES conformance.cpp packing.cpp page_pool.cpp reference_backend.cpp)
