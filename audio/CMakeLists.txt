troupe_library(audio
  SOURCES cutter.cpp loudness.cpp mel.cpp sample_source.cpp whitened_energy.cpp
  LINKS PkgConfig::TroupeKissFFT)
