# The tables have the names that hosts link. They are two, since speaking needs more packages.
set(troupe_part whisper)
add_subdirectory(campplus)
add_subdirectory(lockstep)
add_subdirectory(parakeet)
add_subdirectory(pyannote)
add_subdirectory(silero)
add_subdirectory(whisper)
# A server lists and fetches voices even where it cannot load one.
troupe_library(voice_files
  SOURCES voice_table.cpp kokoro/voices.cpp piper/voice_config.cpp piper/voice_files.cpp
          pocket/config.cpp pocket/model_files.cpp pocket/published.cpp pocket/voice_names.cpp
  LINKS Troupe::config Troupe::hub Troupe::text)
troupe_library(whisper SOURCES asr_table.cpp named_models.cpp speakers_table.cpp
  LINKS Troupe::lockstep_family Troupe::parakeet_family Troupe::whisper_family Troupe::voice_files
        Troupe::campplus_family Troupe::pyannote_family Troupe::diarization Troupe::silero_family)

if(piper IN_LIST troupe_parts)
  set(troupe_part piper)
  add_subdirectory(kokoro)
  add_subdirectory(piper)
  add_subdirectory(pocket)
  troupe_library(piper SOURCES tts_table.cpp
    LINKS Troupe::kokoro_family Troupe::piper_family Troupe::pocket_family)
  troupe_library(every_adapter SOURCES every_adapter.cpp LINKS Troupe::piper Troupe::whisper)
endif()
