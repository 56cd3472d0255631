#include "audio/cutter.hpp"

#include <algorithm>

namespace troupe::audio {
namespace {

// Shorter pieces cost less attention, and longer ones give the model more context.
constexpr Stretch cut_range{samples_in(12), samples_in(26)};
constexpr Stretch late_cut_range{samples_in(21), samples_in(29.5)};
constexpr int overlap_each_side = samples_in(2);
constexpr int silence_worth_trimming = samples_in(2);
constexpr int silence_worth_a_cut = samples_in(4);
constexpr int silence_kept = samples_in(0.4);  // Words fade in and out below the noise.
constexpr int read_size = samples_in(4);

/// One piece ends, and the next begins.
struct Seam {
  int end;
  int next_begin;
};

Seam seam_at(Loudness::Dip dip, int overlap) {
  if (dip.is_pause) return {dip.position, dip.position};
  return {dip.position + overlap, dip.position - overlap};
}

std::array<Piece, 2> cut_at(const Piece& piece, Seam seam) {
  const auto& samples = piece.samples;
  return {{{piece.start, {samples.begin(), samples.begin() + seam.end}, seam.next_begin < seam.end},
           {piece.start + seam.next_begin,
            {samples.begin() + seam.next_begin, samples.end()},
            piece.overlaps_next}}};
}

/// Where the first piece ends, in `length` samples that do not start with a long silence.
Seam first_seam(const Loudness& loudness, const std::vector<Stretch>& silences, int length,
                const std::function<bool()>& wants_long_pieces) {
  for (const Stretch silence : silences) {
    const bool at_end = silence.end == length;
    if (silence.length() < (at_end ? silence_worth_trimming : silence_worth_a_cut)) continue;
    return {silence.begin + silence_kept, silence.end - silence_kept};
  }
  if (length <= longest_piece) return {length, length};
  if (wants_long_pieces && wants_long_pieces()) {
    const Loudness::Dip late = loudness.deepest_dip(late_cut_range);
    if (late.is_pause) return seam_at(late, 0);
  }
  return seam_at(loudness.deepest_dip(cut_range), overlap_each_side);
}

}  // namespace

void Cutter::fill() {
  // Reading one sample more than a piece can hold tells whether that piece is the last.
  while (!source_ended_ && held_.size() <= longest_piece) {
    const std::size_t filled = held_.size();
    held_.resize(std::min<std::size_t>(filled + read_size, longest_piece + 1));
    const std::size_t count = source_->read(std::span(held_).subspan(filled));
    held_.resize(filled + count);
    source_ended_ = count == 0;
  }
}

void Cutter::drop(int samples) {
  held_.erase(held_.begin(), held_.begin() + samples);
  start_ += samples;
  if (finished()) held_.shrink_to_fit();
}

std::optional<Piece> Cutter::next() {
  fill();
  const auto length = static_cast<int>(held_.size());
  if (length == 0) return std::nullopt;
  const Loudness loudness(held_);
  const auto silences =
      silences_ == Silences::keep ? std::vector<Stretch>() : loudness.wordless_stretches();
  const auto resume_at = [&](int sample) {
    const bool only_silence_left =
        !silences.empty() && silences.back().end == length && silences.back().begin <= sample;
    drop(source_ended_ && only_silence_left ? length : sample);
  };

  if (!silences.empty() && silences.front().begin == 0 &&
      silences.front().length() >= std::min(silence_worth_trimming, length)) {
    resume_at(std::max(0, silences.front().end - silence_kept));
    return std::nullopt;
  }
  const Seam seam = first_seam(loudness, silences, length, wants_long_pieces_);
  Piece piece{start_, {held_.begin(), held_.begin() + seam.end}, seam.next_begin < seam.end};
  resume_at(seam.next_begin);
  return piece;
}

std::array<Piece, 2> cut_within(const Piece& piece, Stretch range) {
  const int overlap = std::min(overlap_each_side, static_cast<int>(piece.samples.size()) / 6);
  return cut_at(piece, seam_at(Loudness(piece.samples).deepest_dip(range), overlap));
}

std::array<Piece, 2> cut_apart(const Piece& piece, Stretch range) {
  return cut_at(piece, seam_at(Loudness(piece.samples).deepest_dip(range), 0));
}

std::array<Piece, 2> halve(const Piece& piece) {
  const auto length = static_cast<int>(piece.samples.size());
  return cut_within(piece, {length / 3, length * 2 / 3});
}

}  // namespace troupe::audio
