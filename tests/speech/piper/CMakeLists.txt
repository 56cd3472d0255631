troupe_test(spoken_text
  SOURCES ../text/phonemes_test.cpp ../text/spoken_test.cpp
  LINKS Troupe::espeak Troupe::spoken_text)
troupe_test(piper SOURCES synthesis_test.cpp LINKS Troupe::piper)
