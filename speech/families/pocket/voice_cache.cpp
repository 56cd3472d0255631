#include "speech/families/pocket/voice_cache.hpp"

#include <algorithm>

namespace troupe::speech {

std::shared_ptr<SharedVoice> VoiceCache::find_or_add(std::string_view key) {
  const std::scoped_lock lock(mutex_);
  const auto found =
      std::ranges::find_if(voices_, [&](const auto& entry) { return entry.first == key; });
  if (found != voices_.end()) {
    voices_.splice(voices_.begin(), voices_, found);
  } else {
    voices_.emplace_front(key, std::make_shared<SharedVoice>());
    if (voices_.size() > most_voices) voices_.pop_back();
  }
  return voices_.front().second;
}

void VoiceCache::complete(SharedVoice& voice, pocket::Prompt prompt) {
  std::size_t bytes = 0;
  for (std::vector<float>& layer : prompt.layers) {
    layer.shrink_to_fit();
    bytes += std::span(layer).size_bytes();
  }
  auto shared = std::make_shared<const pocket::Prompt>(std::move(prompt));
  const std::scoped_lock lock(mutex_, voice.mutex_);
  voice.prompt_ = std::move(shared);
  voice.bytes_ = bytes;
  trim();
}

void VoiceCache::trim() {
  std::size_t bytes = 0;
  const auto beyond = std::ranges::find_if(voices_, [&](const auto& entry) {
    bytes += entry.second->bytes_;
    return bytes > most_bytes_;
  });
  voices_.erase(beyond, voices_.end());
}

}  // namespace troupe::speech
