troupe_library(piper_family SOURCES family.cpp phoneme_ids.cpp voice_weights.cpp
  LINKS Troupe::vits_network Troupe::onnx_file Troupe::tts Troupe::voice_files)
