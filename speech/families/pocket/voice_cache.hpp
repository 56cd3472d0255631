#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <string>

#include "models/pocket/transformer.hpp"

namespace troupe::speech {

/// A voice that sentences share. It has no prompt until that has been read or computed.
class SharedVoice {
 public:
  std::shared_ptr<const pocket::Prompt> prompt() const {
    const std::scoped_lock lock(mutex_);
    return prompt_;
  }

  /// Held by whoever reads its file, so that others wait for that and do not read it too.
  std::mutex reading;

 private:
  friend class VoiceCache;

  mutable std::mutex mutex_;
  std::shared_ptr<const pocket::Prompt> prompt_;
  std::size_t bytes_ = 0;  // Guarded by the cache's mutex.
};

/// One replica's voices, of which the one that was asked for longest ago goes first. A voice that
/// goes lives on for the sentences that hold it. For any number of threads.
class VoiceCache {
 public:
  static constexpr std::size_t most_voices = 256;

  explicit VoiceCache(std::size_t most_bytes) : most_bytes_(most_bytes) {}

  std::shared_ptr<SharedVoice> find_or_add(std::string_view key);
  void complete(SharedVoice& voice, pocket::Prompt prompt);

 private:
  void trim();

  std::size_t most_bytes_;
  std::mutex mutex_;
  std::list<std::pair<std::string, std::shared_ptr<SharedVoice>>> voices_;  // The latest first.
};

}  // namespace troupe::speech
