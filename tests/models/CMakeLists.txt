troupe_test(models
  SOURCES whisper_alignment_test.cpp whisper_network_test.cpp
  LINKS Troupe::cpu Troupe::models)
