#include "speech/families/piper/phoneme_ids.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <span>

#include "base/utf8.hpp"
#include "text/normal_forms.hpp"

namespace troupe::speech {
namespace {

/// A phoneme that the voice has, and its place in the sentence.
struct KnownPhoneme {
  std::u32string phoneme;
  std::size_t source;
};

bool is_spoken(const KnownPhoneme& known) {
  const char kind = utf8proc_category_string(static_cast<utf8proc_int32_t>(known.phoneme[0]))[0];
  return kind == 'L' || kind == 'N';
}

/// The longest of the voice's vowel clusters that `phonemes` begin with, or else the first of them.
std::u32string_view first_phoneme(std::u32string_view phonemes, const VoiceConfig& voice) {
  std::size_t length = 1;
  for (const std::u32string& cluster : voice.vowel_clusters) {
    if (phonemes.starts_with(cluster)) length = std::max(length, cluster.size());
  }
  return phonemes.substr(0, length);
}

std::vector<KnownPhoneme> known_phonemes(std::u32string_view phonemes, const VoiceConfig& voice) {
  std::vector<KnownPhoneme> known;
  for (std::size_t at = 0; at < phonemes.size();) {
    const std::u32string phoneme(first_phoneme(phonemes.substr(at), voice));
    const auto others = voice.phoneme_replacements.find(phoneme);
    for (const std::u32string& each :
         others != voice.phoneme_replacements.end() ? others->second : std::vector{phoneme}) {
      const bool is_mark = each == U"^" || each == U"$" || each == U"_";
      if (!is_mark && voice.phoneme_ids.contains(each)) known.push_back({each, at});
    }
    at += phoneme.size();
  }
  return known;
}

/// How many of `phonemes` go into the next run: at least one.
std::size_t run_length(std::span<const KnownPhoneme> phonemes, const VoiceConfig& voice,
                       std::size_t most_ids) {
  const auto size_of = [&](const std::u32string& phoneme) {
    return voice.phoneme_ids.at(phoneme).size();
  };
  std::size_t ids = size_of(U"^") + size_of(U"_") + size_of(U"$");
  std::u32string fitting;
  for (const KnownPhoneme& known : phonemes) {
    ids += size_of(known.phoneme) + size_of(U"_");
    if (ids > most_ids) break;
    fitting += known.phoneme.front();
  }
  if (fitting.size() == phonemes.size()) return fitting.size();
  for (const char32_t* pauses : {U".!?", U";:", U",", U" "}) {
    const std::size_t pause = fitting.find_last_of(pauses);
    if (pause != std::u32string::npos && pause >= fitting.size() / 3) return pause + 1;
  }
  return std::max<std::size_t>(fitting.size(), 1);
}

PhonemeRun framed(std::span<const KnownPhoneme> phonemes, const VoiceConfig& voice) {
  PhonemeRun run;
  const auto add = [&](const std::u32string& phoneme) {
    const auto& own = voice.phoneme_ids.at(phoneme);
    run.ids.insert(run.ids.end(), own.begin(), own.end());
  };
  add(U"^");
  add(U"_");
  run.opening_ids = run.ids.size();
  for (const auto& [phoneme, source] : phonemes) {
    add(phoneme);
    add(U"_");
    run.sources.resize(run.ids.size() - run.opening_ids, source);
  }
  add(U"$");
  return run;
}

}  // namespace

std::u32string letters_of(std::string_view text, const VoiceConfig& voice) {
  std::u32string letters = base::code_points(text::decomposed(text));
  for (char32_t& letter : letters) {
    if (!voice.phoneme_ids.contains({letter}))
      letter = static_cast<char32_t>(utf8proc_tolower(static_cast<utf8proc_int32_t>(letter)));
  }
  return letters;
}

std::vector<PhonemeRun> phoneme_ids(std::u32string_view phonemes, const VoiceConfig& voice,
                                    std::size_t most_ids) {
  const std::vector<KnownPhoneme> known = known_phonemes(phonemes, voice);
  std::vector<PhonemeRun> runs;
  for (std::span rest(known); !rest.empty();) {
    const auto run = rest.first(run_length(rest, voice, most_ids));
    if (std::ranges::any_of(run, is_spoken)) runs.push_back(framed(run, voice));
    rest = rest.subspan(run.size());
    while (!rest.empty() && rest.front().phoneme == U" ") rest = rest.subspan(1);
  }
  return runs;
}

}  // namespace troupe::speech
