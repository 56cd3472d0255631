#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "audio/loudness.hpp"

namespace troupe::audio {

inline constexpr int longest_piece = samples_in(30);

/// Part of a recording, no longer than that.
struct Piece {
  std::int64_t start = 0;  ///< In samples, from the start of the recording.
  std::vector<float> samples;
  /// It could not end in a pause, so its last words are also the first of the next piece.
  bool overlaps_next = false;
};

/// Cuts a recording into pieces at its pauses, and leaves out long silences. It holds little more
/// than 30 seconds, and its cuts depend on the sound alone.
class Cutter {
 public:
  enum class Silences { leave_out, keep };

  /// `wants_long_pieces` may be empty. It is asked only when more than a piece's worth is left.
  explicit Cutter(std::shared_ptr<AudioSource> source, Silences silences = Silences::leave_out,
                  std::function<bool()> wants_long_pieces = {})
      : source_(std::move(source)),
        silences_(silences),
        wants_long_pieces_(std::move(wants_long_pieces)) {}

  /// Moves on by up to 30 seconds, and returns that piece, or nothing if it was silent.
  std::optional<Piece> next();
  bool finished() const { return source_ended_ && held_.empty(); }
  /// How many samples it has given out or skipped.
  std::int64_t position() const { return start_; }

 private:
  void fill();
  void drop(int samples);

  std::shared_ptr<AudioSource> source_;
  Silences silences_;
  std::function<bool()> wants_long_pieces_;
  bool source_ended_ = false;
  std::int64_t start_ = 0;
  std::vector<float> held_;
};

/// Cuts a piece as a `Cutter` would. `range` leaves at least a sixth of it on either side.
std::array<Piece, 2> cut_within(const Piece& piece, Stretch range);
/// The same, near its middle.
std::array<Piece, 2> halve(const Piece& piece);
/// Cuts a piece at the quietest moment in `range`, with no overlap even if that is no pause.
std::array<Piece, 2> cut_apart(const Piece& piece, Stretch range);

}  // namespace troupe::audio
