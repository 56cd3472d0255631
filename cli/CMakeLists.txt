find_package(CLI11 REQUIRED)
find_package(spdlog REQUIRED)
add_executable(troupe
  arguments.cpp atomic_file.cpp background_log.cpp certificate.cpp columns.cpp completion.cpp
  console.cpp devices.cpp download_progress.cpp fingerprint.cpp guides.cpp help.cpp inputs.cpp
  interrupts.cpp job_window.cpp jobs.cpp known_names.cpp live.cpp load.cpp load_scenario.cpp main.cpp
  model_store.cpp models.cpp node.cpp out_of_memory.cpp output_folder.cpp pull.cpp record.cpp
  result_settings.cpp results.cpp run_jobs.cpp serve.cpp sound_files.cpp speak.cpp speech_runtime.cpp
  text_input.cpp token_table.cpp transcribe.cpp transcription_progress.cpp)
troupe_configure(troupe)
target_link_libraries(troupe PRIVATE
  Troupe::audio_file Troupe::hub Troupe::runtime Troupe::server Troupe::transcript Troupe::whisper
  Troupe::cluster Troupe::load Troupe::every_adapter Troupe::digest Troupe::json_parser
  CLI11::CLI11 spdlog::spdlog Threads::Threads)
set_target_properties(troupe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
# Reading the flags takes no time, but optimising CLI11 does.
set_source_files_properties(arguments.cpp PROPERTIES COMPILE_OPTIONS $<IF:$<CONFIG:Sanitized>,-O0,-O1>
  COMPILE_DEFINITIONS TROUPE_VERSION="${PROJECT_VERSION}")
# With sanitizers, the tests only start the program.
target_compile_options(troupe PRIVATE $<$<CONFIG:Sanitized>:-O0>)
