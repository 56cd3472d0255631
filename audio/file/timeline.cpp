#include "audio/file/timeline.hpp"

namespace troupe::audio {

void Timeline::start_at(double timestamp) {
  if (length_ == 0) origin_ = timestamp;
}

double Timeline::place(std::optional<double> timestamp, double length) {
  double silence = 0;
  if (timestamp) {
    const double gap = origin_ ? *timestamp - end_timestamp() : 0;
    const bool fits = gap <= max_gap && silence_ + gap <= max_total_silence;
    if (gap > tolerance && fits) silence = gap;
    if (!fits) closed_a_gap_ = true;
    // Joined recordings start their clock again. Sound is never dropped to catch up.
    const bool went_back = gap < -10 * tolerance;
    if (!origin_ || !fits || went_back) origin_ = *timestamp - length_;
  }
  silence_ += silence;
  length_ += silence + length;
  return silence;
}

}  // namespace troupe::audio
