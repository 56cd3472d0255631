troupe_library(tts SOURCES adapter.cpp synthesiser.cpp
  LINKS Troupe::audio_file Troupe::backends Troupe::espeak Troupe::runtime Troupe::spoken_text)
