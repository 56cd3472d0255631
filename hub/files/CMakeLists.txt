troupe_library(model_files
  SOURCES fingerprint.cpp json_file.cpp json_settings.cpp model_file.cpp safetensors.cpp
          weight_checks.cpp weight_files.cpp
  LINKS Troupe::digest Troupe::json_parser)

troupe_library(onnx_file SOURCES onnx_file.cpp onnx_layers.cpp
  LINKS Troupe::model_files Troupe::onnx PkgConfig::TroupeProtobuf)
target_compile_definitions(troupe_onnx_file PRIVATE ONNX_NAMESPACE=onnx ONNX_ML=1)

troupe_library(torch_checkpoint SOURCES pickled_state_dict.cpp torch_checkpoint.cpp
  LINKS Troupe::base Troupe::model_files PkgConfig::TroupeZip)
