#pragma once

#include <map>
#include <string>
#include <string_view>

#include "text/aloud/phonemes.hpp"
#include "troupe/bytes.hpp"

// The program that runs eSpeak NG, and what is said to it.
namespace troupe::text {

inline constexpr const char* espeak_program = "troupe-espeak";

/// Executables by name. The build writes this function.
const std::map<std::string_view, std::string_view>& built_in_programs();

struct EspeakQuestion {
  std::string voice;
  std::string text;
};

struct EspeakAnswer {
  std::vector<Clause> clauses;
  std::string voice_problem;  ///< If not empty, why no text can be read with that voice.
  std::string version;
  std::string data_folder;
};

TROUPE_FIELDS(Clause, text, phonemes)
TROUPE_FIELDS(EspeakQuestion, voice, text)
TROUPE_FIELDS(EspeakAnswer, clauses, voice_problem, version, data_folder)

}  // namespace troupe::text
