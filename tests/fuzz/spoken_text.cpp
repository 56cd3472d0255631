#include <algorithm>
#include <array>

#include "speech/families/piper/phoneme_ids.hpp"
#include "tests/fuzz/fuzz.hpp"
#include "text/aloud/characters.hpp"
#include "text/aloud/markdown.hpp"
#include "text/aloud/phonemes.hpp"
#include "text/aloud/pronunciation.hpp"
#include "text/aloud/words.hpp"
#include "text/sentences.hpp"
#include "text/utf8.hpp"
#include "troupe/error.hpp"

// Everything that is done to a text to speak, outside eSpeak NG's own process.
namespace troupe::fuzz {
namespace {

using namespace speech;
using namespace text;

template <class Text>
std::ptrdiff_t count_qs(const Text& text) {
  return std::ranges::count(text, 'q');
}

std::string without_blanks(std::string_view text) {
  std::string rest(text);
  std::erase_if(rest, [](char byte) {
    return std::string_view(" \t\r\n").find(byte) != std::string_view::npos;
  });
  return rest;
}

/// In eSpeak NG's place. It fails on some texts, and otherwise says "q" for each that it is given.
Reading read_badly(std::string_view text) {
  require(text::valid_utf8(text) == text, "a text is cut between characters");
  require(text.find("[[") == std::string_view::npos &&
              std::ranges::none_of(text, [](unsigned char byte) { return byte < ' '; }),
          "eSpeak NG gets no command");
  if (text.size() > 4 && text.size() % 3 == 0) return {.failure = "it crashed"};
  return {{{std::string(text), "(en)" + std::string(count_qs(text), 'q')}}};
}

void check_sentence(std::string_view sentence) {
  static const VoiceConfig voice{.phoneme_replacements = {{U"x", {U"k", U"s"}}},
                                 .phoneme_ids = {{U"_", {0}},
                                                 {U"^", {1}},
                                                 {U"$", {2}},
                                                 {U" ", {3}},
                                                 {U",", {4}},
                                                 {U"k", {5, 6}},
                                                 {U"q", {'q'}}}};
  constexpr std::size_t most_ids = 24;

  require(!sentence.empty() && sentence.size() <= text::longest_sentence,
          "a sentence keeps to its limit");
  require(text::valid_utf8(sentence) == sentence, "a sentence is whole characters");
  const char* language = std::array{"en-US", "en-GB", "de"}.at(sentence.size() % 3);
  const std::string words = text::spoken_words(sentence, language);
  require(text::valid_utf8(words) == words, "the words are UTF-8");
  require(words.size() <= 32 * sentence.size(), "numbers written out stay in proportion");

  const std::u32string phonemes = text::phonemes_of(words, read_badly);
  require(count_qs(phonemes) == count_qs(words), "each part of a sentence is read once");
  const Pronunciation said = text::pronounce(sentence, language, {{"qé", "/k/"}, {"Q", "cue"}},
                                             read_badly, {.all_punctuation = true, .words = true});
  for (std::size_t done = 0; const auto& [word, begin, end] : said.words) {
    require(done <= begin && begin < end && end <= said.phonemes.size(), "words are in order");
    done = end;
  }
  for (const std::u32string& line : {phonemes, letters_of(sentence, voice)}) {
    std::ptrdiff_t spoken = 0;
    for (const PhonemeRun& run : phoneme_ids(line, voice, most_ids)) {
      require(run.ids.size() <= most_ids, "a run of phonemes keeps to its limit");
      spoken += count_qs(run.ids);
    }
    require(spoken == count_qs(line), "each phoneme is in one run");
  }
}

}  // namespace

void try_input(std::string_view input) {
  try {
    parse_lexicon(input, "names");
  } catch (const Error& error) {
    require(std::string_view(error.what()).starts_with("names: line "), "a wrong line is named");
  }
  std::string text;
  try {
    text = text::words_of_markdown(text::plain_characters(input));
  } catch (const Error& error) {
    return require(error.code() == ErrorCode::invalid_input, "only a wrong text is refused");
  }
  require(text::valid_utf8(text) == text, "the words of Markdown are UTF-8");
  require(text.size() <= 8 * input.size(), "the words of Markdown stay in proportion");

  std::string joined;
  for (std::string_view rest = text; rest.find_first_not_of(" \t\r\n") != std::string_view::npos;) {
    const std::string_view sentence = text::take_sentence(rest);
    check_sentence(sentence);
    joined += sentence;
  }
  require(without_blanks(joined) == without_blanks(text), "the sentences are the whole text");
}

}  // namespace troupe::fuzz
