#pragma once

#include <deque>

#include "speech/asr/pieces.hpp"

namespace troupe::speech {

/// Lets a recording's texts whose language is in doubt follow their neighbours. Such a text waits
/// for the next whose language is sure. If it is in neither that language nor the last sure one,
/// its sound is decoded again. The outcome depends on the order of the texts, and not on timing.
class Neighbours {
 public:
  /// A doubtful text waits for no more than this many.
  static constexpr std::size_t most_texts_awaited = 6;

  struct Repeat {
    audio::Piece piece;
    std::vector<std::string> neighbours;
  };

  /// Takes the first hearing of each piece, in order.
  void hear(PieceText text);
  /// No further piece will come.
  void end_input();

  bool has_repeat() const { return !repeats_.empty(); }
  Repeat take_repeat();
  /// Takes the texts of the repeats, in the order in which those were taken.
  void hear_repeat(PieceTexts texts);

  /// The texts that are final now, in order.
  PieceTexts take_final();

 private:
  enum class State { awaits_neighbour, awaits_repeat, final };
  struct Entry {
    State state;
    PieceTexts texts;
  };

  /// Decides the waiting texts. `next` is the sure language after them, or empty.
  void decide(const std::string& next);

  std::deque<Entry> entries_;
  std::deque<Repeat> repeats_;
  std::string last_sure_;
  std::size_t waiting_ = 0;  // The last entries, from the first that awaits a neighbour.
};

}  // namespace troupe::speech
