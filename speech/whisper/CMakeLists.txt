troupe_library(whisper
  SOURCES adapter.cpp attempt.cpp caption.cpp channels.cpp default_task.cpp gaps.cpp guards.cpp
          language_choice.cpp language_scan.cpp memory_plan.cpp model.cpp model_config.cpp
          model_options.cpp neighbours.cpp parts.cpp reading.cpp sequence.cpp splice.cpp
          transcriber.cpp travel.cpp turn_reader.cpp words.cpp
  LINKS Troupe::audio Troupe::backends Troupe::hub Troupe::lockstep Troupe::model_files
        Troupe::runtime Troupe::text Troupe::transcript Troupe::whisper_network
        PkgConfig::TroupeUtf8proc ZLIB::ZLIB)
