#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "speech/asr/align/terms.hpp"

namespace troupe::speech {

struct ScriptWord {
  std::string text;        ///< As a `Word`'s is.
  bool ends_line = false;  ///< Or a cue.
  bool ends_sentence = false;
};

struct Script {
  std::vector<ScriptWord> words;
  std::vector<Term> terms;  ///< At least one.
};

/// Reads a file of plain text, SRT or VTT. Words are parted at white space, and in languages that
/// have none, at each character. Throws an `Error` if it is no text, or has no word or too many.
Script read_script(std::string_view bytes);

}  // namespace troupe::speech
