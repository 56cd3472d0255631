#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

namespace troupe::load {

/// Looks for the highest load that meets the objectives. It doubles or halves the load until one
/// has met them and another has not, and then bisects between the two.
class Search {
 public:
  static constexpr int most_steps = 24;
  static constexpr double precision = 0.05;
  /// How far below its start it looks, since each step down costs a whole phase.
  static constexpr double deepest_cut = 64;

  /// `whole` is for clients, which come in whole numbers.
  Search(double start, double ceiling, bool whole)
      : next_(start), floor_(whole ? 1 : start / deepest_cut), ceiling_(ceiling), whole_(whole) {}

  /// The load to try, or none if the search is over.
  std::optional<double> next() const {
    const bool is_close = held_ > 0 && missed_ > 0 && missed_ <= held_ * (1 + precision);
    if (steps_ == most_steps || is_close || next_ == held_ || next_ == missed_) return std::nullopt;
    return next_;
  }

  void record(bool holds) {
    ++steps_;
    (holds ? held_ : missed_) = next_;
    next_ = missed_ == 0 ? 2 * held_ : (held_ + missed_) / 2;
    next_ = std::clamp(whole_ ? std::floor(next_) : next_, floor_, ceiling_);
  }

  std::optional<double> highest() const { return held_ > 0 ? std::optional(held_) : std::nullopt; }
  bool has_missed() const { return missed_ > 0; }

 private:
  double next_, floor_, ceiling_;
  bool whole_;
  double held_ = 0, missed_ = 0;  ///< The highest that did and the lowest that did not, or 0.
  int steps_ = 0;
};

}  // namespace troupe::load
