add_subdirectory(transcript)

troupe_library(asr
  SOURCES adapter.cpp channels.cpp gaps.cpp memory_plan.cpp model_files.cpp named_models.cpp
          neighbours.cpp options.cpp parts.cpp piece_codec.cpp piece_lengths.cpp splice.cpp
          transcriber.cpp words.cpp
          align/aligner.cpp align/alignment.cpp align/corridor.cpp align/departures.cpp
          align/matching.cpp align/script.cpp align/script_segments.cpp align/subtitle_text.cpp
          align/terms.cpp
          auto/doubts.cpp auto/earlier_language.cpp auto/workflow.cpp
          keywords/likeness.cpp keywords/list.cpp keywords/respelling.cpp keywords/search.cpp
          keywords/tree.cpp
          live/draft_reader.cpp live/draft_schedule.cpp live/listener.cpp live/local_agreement.cpp
          live/stream_reader.cpp live/turn_gate.cpp
          timing/sounds.cpp timing/word_edges.cpp
  LINKS Troupe::audio Troupe::backends Troupe::hub Troupe::live_audio Troupe::runtime
        Troupe::transcript Troupe::vad ZLIB::ZLIB)
