troupe_library(model_files
  SOURCES json_file.cpp json_settings.cpp model_file.cpp safetensors.cpp weight_files.cpp
  LINKS Troupe::json_parser)
