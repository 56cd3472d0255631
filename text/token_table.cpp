#include "text/token_table.hpp"

#include "troupe/error.hpp"

namespace troupe::text {

void TokenTable::set(int id, std::string_view bytes) {
  if (!has(id)) entries.resize(id + 1);
  entries[id] = {.start = static_cast<std::uint32_t>(pieces.size()),
                 .length = static_cast<std::uint32_t>(bytes.size()),
                 .hidden = false};
  pieces += bytes;
}

void TokenTable::set_hidden(int id, std::string_view name) {
  set(id, name);
  entries[id].hidden = true;
}

void TokenTable::require_match(int vocabulary_size, std::span<const int> prompt) const {
  const auto refusal = [](const std::string& cause) {
    return Error(ErrorCode::model_unavailable, "the token table is not this model's: " + cause);
  };
  if (vocabulary_size != model_count) {
    throw refusal("it is for a vocabulary of " + std::to_string(model_count) +
                  ", and the model has " + std::to_string(vocabulary_size));
  }
  for (const int id : prompt) {
    if (!is_hidden(id))
      throw refusal("the prompt has " + std::to_string(id) + ", which is no special token in it");
  }
}

}  // namespace troupe::text
