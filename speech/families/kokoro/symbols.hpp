#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace troupe::speech {

/// One of the network's phonemes or marks, with its place in what eSpeak NG gave.
struct KokoroSymbol {
  char32_t letter;
  std::size_t source;
};

/// Respells eSpeak NG's decomposed IPA, with its ties, as Kokoro's training data was spelt: one
/// letter for a diphthong or an affricate, and for English only the distinctions of its lexicon.
/// With no `espeak_voice` the phonemes are taken to be spelt so already.
std::vector<KokoroSymbol> in_kokoro_spelling(std::u32string_view phonemes,
                                             std::string_view espeak_voice);

/// Each symbol's id, from a tokenizer.json. Throws an `Error` that names the file and the cause.
std::map<char32_t, std::int32_t> read_kokoro_ids(const std::filesystem::path& file);

}  // namespace troupe::speech
