#include "speech/asr/align/script.hpp"

#include <algorithm>
#include <utility>

#include "base/ascii.hpp"
#include "base/utf8.hpp"
#include "speech/asr/align/subtitle_text.hpp"
#include "speech/asr/words.hpp"
#include "text/normal_forms.hpp"
#include "text/pattern.hpp"
#include "text/text_file.hpp"
#include "text/word_breaks.hpp"
#include "troupe/error.hpp"
#include "troupe/transcription.hpp"

namespace troupe::speech {
namespace {

[[noreturn]] void refuse_script(const std::string& reason) {
  throw Error(ErrorCode::invalid_input, "the script " + reason);
}

/// Takes out the differences between the ways in which one text is saved. A byte-order mark stands
/// within a file that was joined from several.
std::string tidied(std::string_view text) {
  static const text::Pattern line_end(R"(\x{FEFF}|\r{1,2}\n|\v)");
  return text::composed(line_end.replace(
      text, [](const text::Pattern::Groups& found) { return found[0] == "\uFEFF" ? "" : "\n"; }));
}

void add_word(std::string text, Script& script) {
  const bool follows_break =
      script.words.empty() || script.words.back().ends_line || script.words.back().ends_sentence;
  const std::size_t terms_before = script.terms.size();
  add_terms(text, {.word = static_cast<int>(script.words.size()), .follows_break = follows_break},
            script.terms);
  bool is_last_of_sentence = ends_sentence(text);
  // A closing mark that stands apart, as French sets it, belongs to the sentence before it.
  if (script.terms.size() == terms_before && !script.words.empty() &&
      !script.words.back().ends_line && !text::starts_word("a", text))
    is_last_of_sentence |= std::exchange(script.words.back().ends_sentence, false);
  script.words.push_back({.text = std::move(text), .ends_sentence = is_last_of_sentence});
  if (std::max(script.words.size(), script.terms.size()) > Transcription::most_script_words)
    refuse_script("has more than " + std::to_string(Transcription::most_script_words) + " words");
}

/// `run` has no white space. A line's end stands for a space only in a language that has them.
void add_run(std::string_view run, bool starts_line, Script& script) {
  std::string word;
  char32_t before = 0;
  for (bool is_first = true; !word.empty() || !run.empty(); is_first = false) {
    while (!run.empty()) {
      const auto [bytes, code] = base::first_character(run);
      const char32_t character = code.value_or(0);
      if ((text::is_unspaced(before) || text::is_unspaced(character)) &&
          text::starts_word(word, bytes))
        break;
      word += base::take_character(run).bytes;
      before = character;
    }
    if (is_first && starts_line) text::space_first_word(word);
    if (is_first && !starts_line) word.insert(word.begin(), ' ');
    add_word(std::exchange(word, {}), script);
  }
}

}  // namespace

Script read_script(std::string_view bytes) {
  if (bytes.size() > Transcription::longest_script)
    refuse_script("is larger than " + std::to_string(Transcription::longest_script >> 20U) +
                  " MiB");
  static const text::Pattern run(R"([^\p{White_Space}\p{Cc}]++)");
  const std::string text = subtitle_text(tidied(text::decode_text_file(bytes, "the script")));
  Script script;
  for (std::string_view rest = text; !rest.empty();) {
    std::string_view line = base::take_until(rest, '\n');
    bool starts_line = true;
    for (auto found = run.find(line); !found.empty(); found = run.find(line)) {
      add_run(found[0], std::exchange(starts_line, false), script);
      line.remove_prefix(found[0].data() + found[0].size() - line.data());
    }
    if (!script.words.empty()) script.words.back().ends_line = true;
  }
  if (script.terms.empty()) refuse_script("has no words");
  return script;
}

}  // namespace troupe::speech
