troupe_library(resampler SOURCES resampler.cpp LINKS PkgConfig::Soxr)
add_subdirectory(file)
troupe_library(audio
  SOURCES cutter.cpp loudness.cpp mel.cpp sample_source.cpp whitened_energy.cpp
  LINKS PkgConfig::KissFFT)
