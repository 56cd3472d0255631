#include "cli/transcription_progress.hpp"

#include <algorithm>
#include <iomanip>
#include <sstream>

namespace troupe::cli {
namespace {

// An estimate from less than this would mislead.
constexpr std::chrono::seconds min_time_for_estimate{3};
constexpr double min_fraction_for_estimate = 0.001;

std::string clock_time(std::chrono::duration<double> time) {
  const std::chrono::hh_mm_ss parts(std::chrono::round<std::chrono::seconds>(time));
  std::ostringstream text;
  text << std::setfill('0');
  if (parts.hours().count() > 0) text << parts.hours().count() << ':' << std::setw(2);
  text << parts.minutes().count() << ':' << std::setw(2) << parts.seconds().count();
  return text.str();
}

double bytes_of(const Input& input) { return static_cast<double>(input.size.value_or(0)); }

}  // namespace

TranscriptionProgress::TranscriptionProgress(const Plan& plan, Console& console)
    : console_(console), total_files_(plan.jobs.size()) {
  for (const Job& job : plan.jobs) total_bytes_ += bytes_of(job.input);
}

void TranscriptionProgress::count_ended(const Input& input, double seconds) {
  ++ended_files_;
  ended_.bytes += bytes_of(input);
  ended_.seconds += seconds;
}

void TranscriptionProgress::count_running(const Input& input, const Transcript& so_far) {
  running_.seconds += so_far.duration;
  const double expected = so_far.expected_duration.value_or(0);
  if (expected > 0) running_.bytes += bytes_of(input) * std::min(so_far.duration / expected, 1.0);
}

void TranscriptionProgress::show() {
  std::string label = std::to_string(ended_files_) + '/' + std::to_string(total_files_);
  label += " files, ";
  label += clock_time(std::chrono::duration<double>(ended_.seconds + running_.seconds));
  label += " of audio";
  std::optional<double> fraction;
  if (total_bytes_ > 0) {
    fraction = (ended_.bytes + running_.bytes) / total_bytes_;
    const auto elapsed = std::chrono::steady_clock::now() - started_;
    if (elapsed >= min_time_for_estimate && *fraction >= min_fraction_for_estimate) {
      label += ", " + clock_time(elapsed * (1 / *fraction - 1)) + " left";
    }
  }
  console_.show_progress(fraction, label);
  running_ = {};
}

}  // namespace troupe::cli
