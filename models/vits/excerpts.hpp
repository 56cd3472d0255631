#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "compute/packing.hpp"

namespace troupe::vits {

/// Some positions of a signal: phonemes, frames or samples.
struct Span {
  int first = 0;
  int end = 0;

  int size() const { return end - first; }
  bool holds(Span other) const { return first <= other.first && other.end <= end; }
};

/// The part of one sequence's signal that is wanted.
struct Excerpt {
  Span wanted;
  int length = 0;  ///< Of the whole signal.
  int speaker = 0;

  Span with_margin(int margin) const {
    return {std::max(0, wanted.first - margin), std::min(length, wanted.end + margin)};
  }
};

/// Where the excerpts of a batch lie in a tensor. A convolution sees zeros beyond a run's ends, so
/// its results there are wrong as far as it reaches. Excerpts therefore have a margin, which each
/// layer uses up, and the wanted part comes out as in a run over the whole signal.
class Excerpts {
 public:
  /// The next rows hold the positions `held`, which may pass the ends of the signal.
  void add(const Excerpt& excerpt, Span held) {
    places_.push_back({excerpt, rows_ - held.first, held.size()});
    rows_ += held.size();
  }

  int row_of(std::size_t member, int position) const { return places_[member].origin + position; }

  compute::RowRun run(std::size_t member, int margin = 0) const {
    const Span span = places_[member].excerpt.with_margin(margin);
    return {row_of(member, span.first), span.size()};
  }

  compute::Runs runs(compute::Backend& backend, int margin = 0) const {
    std::vector<compute::RowRun> list(places_.size());
    for (std::size_t member = 0; member < list.size(); ++member) list[member] = run(member, margin);
    return compute::upload_runs(backend, list);
  }

  compute::Indices speaker_of_each_row(compute::Backend& backend) const {
    std::vector<std::int32_t> speakers;
    for (const Place& place : places_)
      speakers.insert(speakers.end(), place.rows, place.excerpt.speaker);
    return backend.upload(speakers);
  }

 private:
  struct Place {
    Excerpt excerpt;
    int origin;  // The row that position 0 would have.
    int rows;
  };

  std::vector<Place> places_;
  int rows_ = 0;
};

}  // namespace troupe::vits
