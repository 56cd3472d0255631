troupe_library(silero_family SOURCES family.cpp
  LINKS Troupe::onnx_file Troupe::silero_network Troupe::vad)
