troupe_library(kokoro_family SOURCES family.cpp lines.cpp symbols.cpp weights.cpp
  LINKS Troupe::kokoro_network Troupe::onnx_file Troupe::tts Troupe::voice_files)
