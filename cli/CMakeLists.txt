add_library(troupe_cli OBJECT
  arguments.cpp atomic_file.cpp console.cpp devices.cpp download_progress.cpp inputs.cpp
  interrupts.cpp job_window.cpp jobs.cpp main.cpp names.cpp pull.cpp results.cpp run_jobs.cpp
  transcribe.cpp transcription_progress.cpp)
troupe_configure(troupe_cli)
target_link_libraries(troupe_cli PUBLIC CLI11::CLI11 PkgConfig::Utf8proc Threads::Threads)
set_source_files_properties(arguments.cpp PROPERTIES
  COMPILE_DEFINITIONS TROUPE_VERSION="${PROJECT_VERSION}")

if(TARGET troupe_whisper)
  add_executable(troupe)
  target_link_libraries(troupe PRIVATE troupe_cli
    Troupe::audio_file Troupe::hub Troupe::runtime Troupe::transcript Troupe::whisper)
  set_target_properties(troupe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()
