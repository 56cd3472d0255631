troupe_library(transcript
  SOURCES cue_layout.cpp cue_times.cpp cues.cpp formats.cpp timed_words.cpp transcript.cpp
          verbose_json.cpp
  LINKS Troupe::base Troupe::lines Troupe::text PkgConfig::TroupeUtf8proc)
# Every program that transcribes links this one. By itself, it does not bring ICU along.
set_source_files_properties(transcript.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
