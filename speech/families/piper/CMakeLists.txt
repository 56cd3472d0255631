troupe_library(piper_family SOURCES family.cpp onnx_file.cpp phoneme_ids.cpp voice_config.cpp
  LINKS Troupe::vits_network Troupe::onnx Troupe::tts Troupe::voice_files PkgConfig::TroupeProtobuf)
set_source_files_properties(onnx_file.cpp PROPERTIES COMPILE_DEFINITIONS "ONNX_NAMESPACE=onnx;ONNX_ML=1")
