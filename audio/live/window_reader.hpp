#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "audio/live/window_plan.hpp"
#include "base/digest/digest.hpp"

namespace troupe::audio {

/// Cuts pushed sound into a plan's windows, in a ring of fixed size. No call waits. The sound is
/// little-endian 32-bit floats at 16 kHz, split anywhere. After bad sound, `push`, `finish` and
/// `window` all throw the same `Error`, since going on would shift the rest in time.
class WindowReader {
 public:
  static constexpr int retention_limit = 65536;  // In samples.
  static constexpr std::size_t block_bytes = 8192;

  struct Window {
    enum class State { ready, needs_input, finished };

    State state;
    std::vector<float> samples;  ///< If ready: its whole range of the timeline.
  };

  /// It takes `read_ahead` samples more than the latest window needs. Throws `Error` if that and a
  /// window do not fit the retention limit.
  explicit WindowReader(WindowPlan plan, int read_ahead = 0);

  /// Returns how many bytes it took. The rest must wait until a later window has been asked for.
  [[nodiscard]] std::size_t push(std::span<const std::byte> bytes);
  /// How many bytes `push` would take now, up to a block.
  std::size_t wanted_bytes() const;
  /// The end of the input. Throws `Error` if it falls inside a sample.
  void finish();

  /// Asking discards the sound before this window, also that which is yet to be pushed. Throws
  /// `Error` if the window starts in sound that has been discarded.
  Window window(std::int64_t index);

  /// How many have been accepted.
  std::int64_t samples() const { return samples_; }
  bool eof() const { return eof_; }
  std::int64_t max_retained_samples() const { return max_retained_; }
  /// Of the accepted samples' bytes, in hex.
  std::string sha256() const { return digest_.hex(); }

 private:
  void take_block(std::span<const std::byte> bytes);
  void throw_if_failed() const;
  void fail(std::string cause);

  WindowPlan plan_;
  int read_ahead_;
  SampleRange wanted_;       // The source range of the furthest window that was asked for.
  std::vector<float> ring_;  // Sample n lies at n modulo its size.
  std::vector<std::byte> partial_sample_;
  std::int64_t samples_ = 0;
  std::int64_t max_retained_ = 0;
  bool eof_ = false;
  Digest digest_;
  std::optional<std::string> failure_;
};

}  // namespace troupe::audio
