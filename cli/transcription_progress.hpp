#pragma once

#include <chrono>

#include "cli/console.hpp"
#include "cli/jobs.hpp"

namespace troupe::cli {

/// The progress bar of a run. Inputs count by their size, which is known without opening them.
class TranscriptionProgress {
 public:
  TranscriptionProgress(const Plan& plan, Console& console);
  TranscriptionProgress(const TranscriptionProgress&) = delete;
  TranscriptionProgress& operator=(const TranscriptionProgress&) = delete;
  ~TranscriptionProgress() { console_.hide_progress(); }

  void count_ended(const Input& input, double seconds);
  /// Counts for the next `show` only.
  void count_running(const Input& input, const Transcript& so_far);
  void show();

  double ended_seconds() const { return ended_.seconds; }

 private:
  struct Amount {
    double bytes = 0;
    double seconds = 0;
  };

  Console& console_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  std::size_t total_files_;
  std::size_t ended_files_ = 0;
  double total_bytes_ = 0;
  Amount ended_;
  Amount running_;
};

}  // namespace troupe::cli
