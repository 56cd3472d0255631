troupe_library(spoken_text
  SOURCES ../text/markdown.cpp ../text/phonemes.cpp ../text/spoken_english.cpp
  LINKS Troupe::base Troupe::text PkgConfig::TroupeMd4c PkgConfig::TroupeUtf8proc)
troupe_library(piper
  SOURCES adapter.cpp model.cpp onnx_file.cpp phoneme_ids.cpp speaker.cpp voice_config.cpp
  LINKS Troupe::audio_file Troupe::backends Troupe::digest Troupe::espeak Troupe::hub
        Troupe::model_files Troupe::onnx Troupe::runtime Troupe::spoken_text
        Troupe::vits_network PkgConfig::TroupeProtobuf)
set_source_files_properties(onnx_file.cpp PROPERTIES COMPILE_DEFINITIONS "ONNX_NAMESPACE=onnx;ONNX_ML=1")
