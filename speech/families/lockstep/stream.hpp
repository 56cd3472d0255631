#pragma once

#include "audio/live/window_reader.hpp"
#include "audio/mel.hpp"
#include "models/lockstep/network.hpp"
#include "speech/families/lockstep/config.hpp"

namespace troupe::speech {

/// Turns one stream's sound into tokens. Its memory is fixed, apart from sound that waits to be
/// run.
class LockstepStream {
 public:
  /// `known_tokens` stand for those that its first windows would give.
  LockstepStream(const Protocol& protocol, const audio::MelSpectrogram& mel,
                 const std::vector<std::int32_t>& known_tokens = {});

  /// Turns the windows that these complete into mel rows. It needs no device.
  void add(std::span<const float> samples, bool is_last);
  std::int64_t samples() const { return reader_.samples(); }

  /// Whether it has a window to run.
  bool is_ready() const { return !rows_.empty(); }
  /// Takes its caches from `network` at the first call.
  lockstep::Network::Feed feed(lockstep::Network& network);
  /// Follows each feed. Returns whether the token is the stream's next, and not a known one.
  bool hear(int token);

 private:
  void take_windows();

  Protocol protocol_;
  const audio::MelSpectrogram& mel_;
  audio::WindowReader reader_;
  std::int64_t next_window_ = 0;
  std::vector<std::int32_t> tokens_;  // The inputs that are known, from the next position on,
  std::vector<float> rows_;           // and likewise the mel rows.
  std::size_t values_per_token_ = 0;
  std::size_t fed_ = 0;
  std::optional<lockstep::KvCaches> memory_;
};

}  // namespace troupe::speech
