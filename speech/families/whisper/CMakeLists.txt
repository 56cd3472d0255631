troupe_library(whisper_family
  SOURCES attempt.cpp default_task.cpp detours.cpp family.cpp guards.cpp language_choice.cpp
          language_scan.cpp model.cpp model_config.cpp model_options.cpp padding.cpp reading.cpp
          sequence.cpp
  LINKS Troupe::asr Troupe::whisper_network)
