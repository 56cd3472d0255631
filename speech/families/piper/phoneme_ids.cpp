#include "speech/families/piper/phoneme_ids.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>

#include "base/utf8.hpp"

namespace troupe::speech {
namespace {

using Ids = std::vector<std::int32_t>;

bool is_spoken(char32_t phoneme) {
  const char kind = utf8proc_category_string(static_cast<utf8proc_int32_t>(phoneme))[0];
  return kind == 'L' || kind == 'N';
}

std::u32string known_phonemes(std::u32string_view phonemes, const VoiceConfig& voice) {
  std::u32string known;
  for (const char32_t phoneme : phonemes) {
    const auto others = voice.phoneme_replacements.find(phoneme);
    known += others != voice.phoneme_replacements.end() ? others->second : std::u32string{phoneme};
  }
  std::erase_if(known, [&](char32_t phoneme) {
    const bool is_mark = std::u32string_view(U"^$_").find(phoneme) != std::u32string_view::npos;
    return is_mark || !voice.phoneme_ids.contains(phoneme);
  });
  return known;
}

/// How many of `phonemes` go into the next run: at least one.
std::size_t run_length(std::u32string_view phonemes, const VoiceConfig& voice,
                       std::size_t most_ids) {
  const auto size_of = [&](char32_t phoneme) { return voice.phoneme_ids.at(phoneme).size(); };
  std::size_t ids = size_of('^') + size_of('_') + size_of('$');
  std::size_t fitting = 0;
  for (; fitting < phonemes.size(); ++fitting) {
    ids += size_of(phonemes[fitting]) + size_of('_');
    if (ids > most_ids) break;
  }
  if (fitting == phonemes.size()) return fitting;
  for (const char32_t* pauses : {U".!?", U";:", U",", U" "}) {
    const std::size_t pause = phonemes.substr(0, fitting).find_last_of(pauses);
    if (pause != std::u32string_view::npos && pause >= fitting / 3) return pause + 1;
  }
  return std::max<std::size_t>(fitting, 1);
}

Ids framed(std::u32string_view phonemes, const VoiceConfig& voice) {
  Ids ids;
  const auto add = [&](char32_t phoneme) {
    const Ids& own = voice.phoneme_ids.at(phoneme);
    ids.insert(ids.end(), own.begin(), own.end());
  };
  add('^');
  add('_');
  for (const char32_t phoneme : phonemes) {
    add(phoneme);
    add('_');
  }
  add('$');
  return ids;
}

}  // namespace

std::u32string letters_of(std::string_view text, const VoiceConfig& voice) {
  std::u32string letters;
  for (const char32_t character : base::code_points(text)) {
    std::array<utf8proc_int32_t, 8> parts{};
    const auto count =
        utf8proc_decompose_char(static_cast<utf8proc_int32_t>(character), parts.data(),
                                parts.size(), UTF8PROC_DECOMPOSE, nullptr);
    for (int i = 0; i < std::min(count, std::ssize(parts)); ++i) {
      const bool known = voice.phoneme_ids.contains(static_cast<char32_t>(parts[i]));
      letters += static_cast<char32_t>(known ? parts[i] : utf8proc_tolower(parts[i]));
    }
  }
  return letters;
}

std::vector<Ids> phoneme_ids(std::u32string_view phonemes, const VoiceConfig& voice,
                             std::size_t most_ids) {
  const std::u32string known = known_phonemes(phonemes, voice);
  std::vector<Ids> runs;
  for (std::u32string_view rest = known; !rest.empty();) {
    const std::u32string_view run = rest.substr(0, run_length(rest, voice, most_ids));
    if (std::ranges::any_of(run, is_spoken)) runs.push_back(framed(run, voice));
    rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of(' ', run.size())));
  }
  return runs;
}

}  // namespace troupe::speech
