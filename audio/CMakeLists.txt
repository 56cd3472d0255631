troupe_library(resampler SOURCES resampler.cpp LINKS PkgConfig::Soxr)
add_subdirectory(file)
