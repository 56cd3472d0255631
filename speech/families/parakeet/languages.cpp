#include "speech/families/parakeet/languages.hpp"

#include <algorithm>
#include <utility>

#include "troupe/error.hpp"

namespace troupe::speech {
namespace {

/// A shorter text can look like another language's, by a name or a borrowed word.
constexpr std::size_t telling_bytes = 48;

/// The model sometimes opens an English question as a Spanish one.
void drop_inverted_marks(std::string& word) {
  for (const std::string_view mark : {"¿", "¡"}) {
    if (const std::size_t at = word.find(mark); at != std::string::npos)
      word.erase(at, mark.size());
  }
}

struct Sentence {
  std::span<DecodedWord> words;
  std::string text;
  std::string language;  ///< Empty until it is known.
};

std::vector<Sentence> sentences_of(std::span<DecodedWord> words) {
  std::vector<Sentence> sentences;
  std::string text;
  for (auto first = words.begin(), last = first; last != words.end();) {
    const std::string& word = last++->word.text;
    text += word;
    if (last == words.end() || ends_sentence(word))
      sentences.push_back({{std::exchange(first, last), last}, std::exchange(text, {})});
  }
  return sentences;
}

/// A long sentence may bring a language of its own into a piece. A short one is in one of those
/// that the piece has.
void name_each(std::span<Sentence> sentences, const std::string& of_piece,
               std::span<const std::string> allowed) {
  std::vector<std::string> present{of_piece};
  for (Sentence& sentence : sentences) {
    if (sentence.text.size() < telling_bytes) continue;
    const auto own = text::written_language(sentence.text, allowed);
    // English this long is nearly always known for sure, so any guess is better than English.
    if (own.code.empty() || (!own.is_sure && of_piece != "en")) continue;
    sentence.language = own.code;
    if (std::ranges::count(present, own.code) == 0) present.push_back(own.code);
  }
  std::string before = of_piece;
  for (Sentence& sentence : sentences) {
    if (sentence.language.empty() && present.size() > 1)
      sentence.language = text::written_language(sentence.text, present).code;
    if (sentence.language.empty()) sentence.language = before;
    before = sentence.language;
  }
}

}  // namespace

std::vector<std::string> parakeet_languages() {
  // The first of each script is the guess for a text that gives no sign.
  return {"en", "ru", "el", "bg", "cs", "da", "de", "es", "et", "fi", "fr", "hr", "hu",
          "it", "lt", "lv", "mt", "nl", "pl", "pt", "ro", "sk", "sl", "sv", "uk"};
}

std::vector<std::string> languages_spelt_by(const text::TokenTable& tokens) {
  text::Scripts scripts = 0;
  int beyond_ascii = 0;
  for (int id = 0; id < tokens.count(); ++id) {
    scripts |= text::scripts_in(tokens.text(id));
    if (std::ranges::any_of(tokens.text(id), [](char byte) { return (byte & 0x80) != 0; }))
      ++beyond_ascii;
  }
  if (scripts == text::all_scripts) return parakeet_languages();
  return beyond_ascii == 0 ? std::vector<std::string>{"en"} : language_codes();
}

std::vector<std::vector<bool>> tokens_by_scripts(const text::TokenTable& tokens, int vocabulary) {
  std::vector<std::vector<bool>> allowed(text::all_scripts + 1, std::vector<bool>(vocabulary));
  for (int id = 0; id < vocabulary; ++id) {
    const text::Scripts own = text::scripts_in(tokens.text(id));
    for (text::Scripts scripts = 0; scripts <= text::all_scripts; ++scripts)
      allowed[scripts][id] = (own & ~scripts) == 0;
  }
  return allowed;
}

std::vector<std::string> allowed_languages(const std::vector<std::string>& known,
                                           const TranscriptionOptions& options) {
  const std::vector<std::string> asked =
      options.language.empty() ? options.candidate_languages : std::vector{options.language};
  std::vector<std::string> allowed = known;
  std::erase_if(allowed, [&](const std::string& code) {
    return !asked.empty() && std::ranges::count(asked, code) == 0;
  });
  if (!allowed.empty()) return allowed;
  std::string message = "Parakeet does not know " + language_name(asked.front()) +
                        "; use a Whisper model such as small, or one of:";
  for (const std::string& code : known) message.append(" ").append(code);
  throw Error(ErrorCode::invalid_input, message);
}

bool name_languages(PieceText& text, std::vector<std::string> allowed,
                    const std::vector<std::string>& neighbours) {
  const std::string whole = text.joined();
  const text::Scripts scripts = text::scripts_in(whole);
  const auto lacks_script = [&](const std::string& code) {
    return (text::scripts_of_language(code) & scripts) == 0;
  };
  if (!std::ranges::all_of(allowed, lacks_script)) std::erase_if(allowed, lacks_script);
  const text::WrittenLanguage written = text::written_language(whole, allowed);
  const bool is_sure = allowed.size() == 1 || (written.is_sure && whole.size() >= telling_bytes);
  text.language = written.code.empty() ? allowed.front() : written.code;
  const auto neighbour = std::ranges::find_first_of(neighbours, allowed);
  if (!is_sure && neighbour != neighbours.end() &&
      std::ranges::count(neighbours, text.language) == 0)
    text.language = *neighbour;

  std::vector<Sentence> sentences = sentences_of(text.words);
  if (sentences.size() == 1) {
    sentences.front().language = text.language;
  } else {
    name_each(sentences, text.language, allowed);
  }
  for (const Sentence& sentence : sentences) {
    for (DecodedWord& decoded : sentence.words) {
      decoded.language = sentence.language;
      if (decoded.language != "es" && (is_sure || !neighbours.empty()))
        drop_inverted_marks(decoded.word.text);
    }
  }
  return is_sure;
}

}  // namespace troupe::speech
