#include "speech/families/kokoro/symbols.hpp"

#include <algorithm>
#include <array>

#include "base/utf8.hpp"
#include "hub/files/json_file.hpp"
#include "hub/files/model_file.hpp"

namespace troupe::speech {
namespace {

enum Accents : unsigned {
  american = 1,
  british = 2,
  foreign = 4,
  as_written = 8,
  english = american | british,
  spoken = english | foreign,
};

struct Respelling {
  std::u32string_view from;
  std::u32string_view to;
  unsigned accents;
};

// The first that matches is taken.
constexpr std::array<Respelling, 39> respellings{{
    // Diphthongs and affricates:
    {U"a^ɪ", U"I", spoken},
    {U"a^ʊ", U"W", spoken},
    {U"e^ɪ", U"A", spoken},
    {U"ɔ^ɪ", U"Y", spoken},
    {U"o^ʊ", U"O", spoken},
    {U"ə^ʊ", U"Q", spoken},
    {U"d^ʒ", U"ʤ", spoken},
    {U"t^ʃ", U"ʧ", spoken},
    {U"d^z", U"ʣ", foreign},
    {U"t^s", U"ʦ", foreign},
    {U"s^s", U"S", foreign},
    {U"c\u0327", U"ç", foreign | as_written},
    // The vowels of SQUARE, NEAR and NURSE. American English marks no length.
    {U"e^ə", U"ɛː", british},
    {U"e^ə", U"ɛ", american},
    {U"i^ə", U"ɪə", british},
    {U"ɜːɹ", U"ɜɹ", american},
    {U"ɜː", U"ɜɹ", american},
    {U"ː", U"", american},
    // Weak vowels and syllabic consonants. Only the indefinite article keeps its ɐ.
    {U" ɐ ", U" ɐ ", english},
    {U"ɐ", U"ə", english},
    {U"ɚɹ", U"əɹ", english},
    {U"ɚ", U"əɹ", english},
    {U"ə^l", U"ᵊl", english},
    {U"ʔˌn\u0329", U"tn", english},
    {U"ʔn\u0329", U"tn", english},
    {U"n\u0329", U"ᵊn", english},
    {U"l\u0329", U"ᵊl", english},
    // The flap, the glottal stop, and the nearest to sounds that the lexicon lacks:
    {U"ɾ", U"T", english},
    {U"ʔ", U"t", english},
    {U"e", U"A", english},
    {U"o", U"ɔ", english},
    {U"r", U"ɹ", english},
    {U"x", U"k", english},
    {U"c\u0327", U"k", english},
    {U"ɬ", U"l", english},
    {U"ʲ", U"", english},
    {U"\u0303", U"", english},
    {U"^", U"", spoken},
    {U"-", U"", spoken},
}};

Accents accent_of(std::string_view espeak_voice) {
  if (espeak_voice.empty()) return as_written;
  if (espeak_voice == "en-us") return american;
  return espeak_voice == "en" ? british : foreign;
}

}  // namespace

std::vector<KokoroSymbol> in_kokoro_spelling(std::u32string_view phonemes,
                                             std::string_view espeak_voice) {
  const Accents accent = accent_of(espeak_voice);
  std::vector<KokoroSymbol> symbols;
  for (std::size_t at = 0; at < phonemes.size();) {
    const auto* rule = std::ranges::find_if(respellings, [&](const Respelling& each) {
      return (each.accents & accent) != 0 && phonemes.substr(at).starts_with(each.from);
    });
    const std::u32string_view from =
        rule != respellings.end() ? rule->from : phonemes.substr(at, 1);
    const std::u32string_view to = rule != respellings.end() ? rule->to : from;
    for (std::size_t i = 0; i < to.size(); ++i)
      symbols.push_back({to[i], at + std::min(i, from.size() - 1)});
    at += from.size();
  }
  return symbols;
}

std::map<char32_t, std::int32_t> read_kokoro_ids(const std::filesystem::path& file) {
  const boost::json::value root = hub::read_json_object(file);
  const boost::json::value* vocabulary = hub::member(hub::member(&root, "model"), "vocab");
  if (vocabulary == nullptr || !vocabulary->is_object())
    throw hub::file_error(file, "it has no model.vocab");
  std::map<char32_t, std::int32_t> ids;
  for (const auto& [symbol, id] : vocabulary->get_object()) {
    const std::u32string letters = base::code_points({symbol.data(), symbol.size()});
    const std::int64_t* number = id.if_int64();
    if (letters.size() != 1 || number == nullptr || *number < 0 || *number > 0xFFFF)
      throw hub::file_error(file, "model.vocab must give a small whole number for single letters");
    // 0 is the padding, which no text may ask for.
    if (*number != 0) ids[letters.front()] = static_cast<std::int32_t>(*number);
  }
  if (ids.empty()) throw hub::file_error(file, "model.vocab is empty");
  return ids;
}

}  // namespace troupe::speech
