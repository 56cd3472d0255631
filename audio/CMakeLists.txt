troupe_library(audio
  SOURCES band_levels.cpp condensed.cpp cutter.cpp kaldi_banks.cpp loudness.cpp mel.cpp
          mel_filters.cpp power_spectrum.cpp sample_source.cpp standardised_mel.cpp whitened_energy.cpp
  LINKS PkgConfig::TroupeKissFFT)
add_subdirectory(live)
