troupe_library(pyannote_family SOURCES family.cpp weights.cpp
  LINKS Troupe::onnx_file Troupe::pyannote_network Troupe::speaker_networks)
