troupe_library(speaker_networks SOURCES network_adapter.cpp
  LINKS Troupe::backends Troupe::hub Troupe::runtime)
troupe_library(diarization
  SOURCES attribution.cpp clustering.cpp diarization_adapter.cpp diarizer.cpp speaker_count.cpp
          turns.cpp voices.cpp windows.cpp
  LINKS Troupe::asr)
