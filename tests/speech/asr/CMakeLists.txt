troupe_test(asr
  SOURCES align_test.cpp auto_test.cpp draft_schedule_test.cpp family_test.cpp gaps_test.cpp
          keywords_test.cpp live_test.cpp
          local_agreement_test.cpp neighbours_test.cpp splice_test.cpp turn_gate_test.cpp
          word_edges_test.cpp words_test.cpp ../families/toy/family.cpp
  LINKS Troupe::whisper)
troupe_test(transcript SOURCES transcript/cues_test.cpp transcript/formats_test.cpp
  LINKS Troupe::transcript Boost::json)
