troupe_library(pocket_family
  SOURCES cloner.cpp family.cpp sentence.cpp stored_voice.cpp text_parts.cpp voice_cache.cpp
          voice_order.cpp
  LINKS Troupe::pocket_network Troupe::tts Troupe::voice_files)
