#include "speech/asr/piece_lengths.hpp"

#include "speech/asr/model_files.hpp"

namespace troupe::speech {

void PieceLengths::learn(const std::string& model, const std::filesystem::path& folder) {
  const bool answer = are_long_in(folder);
  const std::scoped_lock lock(mutex_);
  known_[model] = answer;
}

bool PieceLengths::are_long(const std::string& model) const {
  {
    const std::scoped_lock lock(mutex_);
    if (const auto found = known_.find(model); found != known_.end()) return found->second;
  }
  return are_long_in(fetch_model(families_, model));  // It is still loading.
}

bool PieceLengths::are_long_in(const std::filesystem::path& folder) const {
  const AsrFamily& family = family_of(families_, folder);
  return family.wants_long_pieces != nullptr && family.wants_long_pieces(folder, padding_);
}

}  // namespace troupe::speech
