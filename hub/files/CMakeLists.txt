troupe_library(model_files
  SOURCES fingerprint.cpp json_file.cpp json_settings.cpp model_file.cpp safetensors.cpp
          weight_checks.cpp weight_files.cpp
  LINKS Troupe::digest Troupe::json_parser)
