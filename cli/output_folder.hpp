#pragma once

#include <string>
#include <vector>

#include "cli/jobs.hpp"
#include "cli/record.hpp"

namespace troupe::cli {

/// Keeps the results under a folder in step with their inputs, by a record of each one's origin.
/// Only `--overwrite` replaces a file that is not exactly what an earlier run wrote.
class OutputFolder {
 public:
  explicit OutputFolder(const TranscribeCommand& command)
      : command_(command), settings_(result_settings(command)) {}

  /// Leaves only the outputs that are missing or out of date, and tells the user of the others.
  /// Returns false if a file is out of date and may not be replaced.
  bool leave_out_finished(Plan& plan, Console& console) const;

  /// To be called before the input is read, so that the next run notices a change in between.
  static Fingerprint fingerprint(const Job& job);

  /// `texts` has one for each of the job's outputs. Throws `std::runtime_error`.
  void save(const Job& job, const Fingerprint& input, const std::vector<std::string>& texts) const;

 private:
  enum class Verdict { keep, write, redo, other_settings, needs_own_run, out_of_date };
  struct Review {
    bool redoes = false;
    bool out_of_date = false;
  };

  Review review(Job& job, Console& console) const;
  /// Adds a file that the record does not know to it. A format that is not asked for keeps its
  /// own choice of `words`.
  Verdict judge(OutputFile& output, const Fingerprint& input, Record& record) const;
  Settings settings_for(const OutputFile& output) const;
  bool overwrites(const OutputFile& output) const;
  Record read(const std::filesystem::path& path) const;

  const TranscribeCommand& command_;
  Settings settings_;
};

}  // namespace troupe::cli
