#include "audio/live/window_plan.hpp"

#include <algorithm>
#include <string>

#include "troupe/error.hpp"

namespace troupe::audio {
namespace {

void check_count(std::int64_t number, const std::string& what) {
  constexpr std::int64_t most = std::int64_t{1} << 48;  // Leaves room to multiply by a period.
  if (number < 0 || number > most)
    throw Error(ErrorCode::invalid_input, what + std::to_string(number) + " is out of range");
}

}  // namespace

SampleRange WindowPlan::timeline_range(std::int64_t window) const {
  check_count(window, "window ");
  const std::int64_t period_end = (prompt_length + window) * token_period;
  return {window == 0 ? 0 : period_end - token_period - look_back, period_end + window_look_ahead};
}

SampleRange WindowPlan::source_range(std::int64_t window) const {
  const auto [begin, end] = timeline_range(window);
  const std::int64_t silence = periods_before * token_period;
  return {std::max(begin, silence) - silence, std::max(end, silence) - silence};
}

std::int64_t WindowPlan::window_count(std::int64_t source_samples) const {
  check_count(source_samples, "a length of ");
  if (fills_last_period)
    source_samples += (token_period - source_samples % token_period) % token_period;
  const std::int64_t timeline = source_samples + (periods_before + periods_after) * token_period;
  return std::max<std::int64_t>(0,
                                (timeline - window_look_ahead) / token_period - prompt_length + 1);
}

}  // namespace troupe::audio
