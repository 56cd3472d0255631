#include "speech/families/pocket/stored_voice.hpp"

#include "hub/files/weight_files.hpp"

namespace troupe::speech {
namespace {

using StoredTensors = std::map<std::string, hub::StoredTensor>;

std::string attention_of(int layer) {
  return "transformer.layers." + std::to_string(layer) + ".self_attn/";
}

/// How much of the cache is filled. Early files give that as the length of a tensor.
std::int64_t filled_positions(const hub::ModelFile& file, const StoredTensors& tensors) {
  std::int64_t positions = 0;
  const auto offset = tensors.find(attention_of(0) + "offset");
  const auto end = tensors.find(attention_of(0) + "current_end");
  if (offset != tensors.end() && offset->second.type_name == "I64" && offset->second.elements == 1)
    file.read(offset->second.offset, std::as_writable_bytes(std::span(&positions, 1)));
  if (end != tensors.end() && end->second.shape.size() == 1) positions = end->second.shape.front();
  return positions;
}

}  // namespace

pocket::Prompt read_stored_voice(const std::filesystem::path& file,
                                 const pocket::TransformerShape& shape) {
  const hub::WeightFiles weights{hub::ModelFile(file)};
  const StoredTensors tensors = hub::read_safetensors_header(weights.files().front());
  const auto first = tensors.find(attention_of(0) + "cache");
  if (first == tensors.end() || first->second.shape.size() != 5)
    throw hub::file_error(file, "this is no stored voice of Pocket TTS");
  if (tensors.contains(attention_of(shape.layers) + "cache"))
    throw hub::file_error(file, "this voice was made for a model with more layers");
  const std::int64_t room = first->second.shape[2];
  const std::int64_t positions = filled_positions(weights.files().front(), tensors);
  if (positions < 1 || positions > std::min<std::int64_t>(room, longest_voice_prompt))
    throw hub::file_error(file, "a voice must have 1 to " + std::to_string(longest_voice_prompt) +
                                    " positions, all within its cache");

  const int width = shape.attention_width();
  const std::size_t stored_width = static_cast<std::size_t>(shape.key_heads) * shape.head_size;
  std::vector<std::size_t> sources(2UL * width);  // In the first position's keys and values.
  for (int i = 0; i < width; ++i) {
    sources[i] = pocket::stored_key_dimension(shape, i);
    sources[width + i] = positions * stored_width + pocket::stored_value_dimension(shape, i);
  }
  pocket::Prompt prompt{static_cast<int>(positions)};
  for (int layer = 0; layer < shape.layers; ++layer) {
    const auto read = weights.reader(attention_of(layer) + "cache",
                                     {2, 1, room, shape.key_heads, shape.head_size});
    std::vector<float> stored(2 * positions * stored_width);
    read(0, std::span(stored).first(stored.size() / 2));
    read(room * stored_width, std::span(stored).last(stored.size() / 2));
    std::vector<float>& rows = prompt.layers.emplace_back();
    rows.reserve(positions * sources.size());
    for (std::int64_t position = 0; position < positions; ++position) {
      for (const std::size_t source : sources)
        rows.push_back(stored[position * stored_width + source]);
    }
  }
  return prompt;
}

}  // namespace troupe::speech
