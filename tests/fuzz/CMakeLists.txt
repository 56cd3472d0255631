# tests/heavy/test_fuzz.py builds these with Clang; here they are only within reach of lint.
add_library(fuzz_targets OBJECT EXCLUDE_FROM_ALL
  audio_format.cpp cluster.cpp entry.cpp json_requests.cpp model_files.cpp multipart.cpp order.cpp
  replies.cpp safetensors.cpp sound.cpp spoken_text.cpp syntax.cpp text.cpp token_table.cpp
  torch_checkpoint.cpp transcript.cpp units.cpp wire.cpp wyoming.cpp yaml.cpp)
troupe_configure(fuzz_targets)
set_target_properties(fuzz_targets PROPERTIES UNITY_BUILD OFF)
target_link_libraries(fuzz_targets PRIVATE Boost::headers PkgConfig::TroupeFFmpeg)
