#pragma once

#include <algorithm>
#include <cmath>
#include <map>

#include "troupe/load.hpp"

namespace troupe::load {

/// Counts times in buckets that are 1% wide. 2,500 of them reach a day, so memory stays bounded.
class Histogram {
 public:
  void add(Seconds time) {
    const double ms = 1000 * time.count();
    const double index = std::log(std::max(ms, finest_ms)) / std::log(width);
    buckets_[static_cast<int>(std::floor(index))].add({1, ms});
    ++count_;
    sum_ms_ += ms;
  }

  void add(const Histogram& other) {
    for (const auto& [index, bucket] : other.buckets_) buckets_[index].add(bucket);
    count_ += other.count_;
    sum_ms_ += other.sum_ms_;
  }

  Times times() const {
    if (count_ == 0) return {};
    return {count_,         sum_ms_ / count_, percentile(50),
            percentile(95), percentile(99),   percentile(100)};
  }

 private:
  static constexpr double width = 1.01;
  static constexpr double finest_ms = 0.001;

  struct Bucket {
    std::int64_t count = 0;
    double longest_ms = 0;

    void add(const Bucket& other) {
      count += other.count;
      longest_ms = std::max(longest_ms, other.longest_ms);
    }
  };

  /// By nearest rank, and never too low.
  double percentile(int percent) const {
    std::int64_t seen = 0;
    for (const auto& [index, bucket] : buckets_) {
      seen += bucket.count;
      if (seen * 100 >= count_ * percent) return bucket.longest_ms;
    }
    return 0;
  }

  std::map<int, Bucket> buckets_;
  std::int64_t count_ = 0;
  double sum_ms_ = 0;
};

}  // namespace troupe::load
