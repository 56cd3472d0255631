#include "cli/output_folder.hpp"

#include <algorithm>
#include <tuple>

#include "base/digest/digest.hpp"
#include "cli/atomic_file.hpp"

namespace troupe::cli {
namespace {

namespace fs = std::filesystem;

struct Found {
  std::optional<Origin> origin;
  bool is_untouched = false;  ///< It is exactly what a run wrote.
};

/// After a kill there may be two origins for the file, and its content tells which one holds.
Found look_up(const fs::path& file, const Record& record) {
  const std::string sha256 = hash_file(file);
  Found found;
  for (const Origin& origin : record.results) {
    if (origin.extension != file.extension()) continue;
    const bool matches = !sha256.empty() && origin.sha256 == sha256;
    if (matches || !found.origin) found = {origin, matches};
  }
  return found;
}

void set_origin(Record& record, const fs::path& file, const std::optional<Origin>& origin) {
  std::erase_if(record.results,
                [&](const Origin& other) { return other.extension == file.extension(); });
  if (origin) record.results.push_back(*origin);
}

}  // namespace

bool OutputFolder::leave_out_finished(Plan& plan, Console& console) const {
  std::size_t finished = 0;
  std::size_t redone = 0;
  bool all_in_step = true;
  for (Job& job : plan.jobs) {
    if (!job.input.problem.empty()) continue;
    try {
      const auto [redoes, out_of_date] = review(job, console);
      if (redoes) ++redone;
      if (out_of_date) all_in_step = false;
      if (job.outputs.empty() && !out_of_date) ++finished;
    } catch (const UnreadableRecord& error) {
      job.input.problem = error.what();
    }
  }
  std::erase_if(plan.jobs,
                [](const Job& job) { return job.input.problem.empty() && job.outputs.empty(); });
  if (finished > 0) {
    console.report("skipping " + std::to_string(finished) +
                   " finished before; --overwrite does them again");
  }
  if (redone > 0)
    console.report("redoing " + std::to_string(redone) + " for a new recording or new settings");
  return all_in_step;
}

OutputFolder::Review OutputFolder::review(Job& job, Console& console) const {
  std::vector<OutputFile> every_format;
  for (const auto& [format, extension] : extensions) {
    fs::path file = job.outputs.front().path;
    every_format.push_back({format, file.replace_extension(extension), command_.words});
  }
  const fs::path path = record_path(job.outputs.front().path);
  const auto is_there = [](const OutputFile& output) { return is_taken(output.path); };
  if (!is_taken(path) && std::ranges::none_of(every_format, is_there)) return {};

  // Hashing may take long, so it is done before other runs are made to wait.
  const Fingerprint input = fingerprint(job);
  const Descriptor lock = lock_record(path);
  const Record before = read(path);
  Record record = before;
  Review review;
  job.outputs.clear();
  for (OutputFile& output : every_format) {
    switch (judge(output, input, record)) {
      case Verdict::redo:
        review.redoes = true;
        [[fallthrough]];
      case Verdict::write:
        job.outputs.push_back(std::move(output));
        break;
      case Verdict::other_settings:
        console.report(output.path.string() + ": warning: was made with other settings; " +
                       "add its format to do it again");
        break;
      case Verdict::needs_own_run:
        review.out_of_date = true;
        console.report(output.path.string() + ": is out of date, and was made with other " +
                       "settings; run again with its format");
        break;
      case Verdict::out_of_date:
        review.out_of_date = true;
        console.report(output.path.string() + ": is out of date, but may hold your edits; " +
                       "move it away, or pass --overwrite with its format");
        break;
      case Verdict::keep:
        break;
    }
  }
  // Saving the new stamp spares the next run the hashing; in a read-only folder it is just not
  // saved. It is not synced, since waiting for the disk would add an hour to a million files.
  if (!input.sha256.empty()) record.input = input;
  if (record != before) std::ignore = write_atomically(path, to_json(record), Sync::later);
  return review;
}

OutputFolder::Verdict OutputFolder::judge(OutputFile& output, const Fingerprint& input,
                                          Record& record) const {
  const bool is_asked_for = command_.formats.contains(output.format);
  if (!is_taken(output.path) || overwrites(output))
    return is_asked_for ? Verdict::write : Verdict::keep;

  const auto [origin, is_untouched] = look_up(output.path, record);
  if (!origin) {
    // A file of unknown origin is taken to match the recording, so that a later change is noticed.
    if (!input.sha256.empty())
      record.results.push_back({.extension = output.path.extension(), .input = input.sha256});
    return Verdict::keep;
  }
  if (!is_asked_for) output.words = origin->words;
  const bool has_same_settings = satisfies(origin->settings, settings_for(output), command_);
  if (!input.sha256.empty() && origin->input == input.sha256) {
    const bool same_words = output.format != Format::json || origin->words == output.words;
    if (origin->settings.empty() || (has_same_settings && same_words)) return Verdict::keep;
    // That may be meant, as with English subtitles beside a text in the spoken language.
    if (!is_asked_for) return Verdict::other_settings;
  }
  if (!is_untouched) return Verdict::out_of_date;
  return is_asked_for || has_same_settings ? Verdict::redo : Verdict::needs_own_run;
}

Fingerprint OutputFolder::fingerprint(const Job& job) try {
  return take_fingerprint(job.input, read_record(record_path(job.outputs.front().path)).input);
} catch (const UnreadableRecord&) {
  return take_fingerprint(job.input, {});
}

void OutputFolder::save(const Job& job, const Fingerprint& input,
                        const std::vector<std::string>& texts) const {
  const fs::path path = record_path(job.outputs.front().path);
  const Descriptor lock = lock_record(path);
  Record during = read(path);
  during.input = input;
  Record after = during;
  for (std::size_t index = 0; index < texts.size(); ++index) {
    const OutputFile& output = job.outputs[index];
    // The user or another run may have been at the file since this run looked at it.
    const bool exists = is_taken(output.path);
    const Found old = exists ? look_up(output.path, during) : Found();
    if (exists && !old.is_untouched && !overwrites(output)) refuse_to_replace(output.path);
    const Origin origin{output.path.extension(), Digest().add(texts[index]).hex(), input.sha256,
                        settings_for(output), output.words};
    set_origin(during, output.path, old.origin);
    during.results.push_back(origin);
    set_origin(after, output.path, origin);
  }
  // The record comes first and knows both versions, so a kill leaves no file of unknown origin.
  write_or_throw(path, to_json(during));
  for (std::size_t index = 0; index < texts.size(); ++index)
    write_or_throw(job.outputs[index].path, texts[index]);
  if (after != during) write_or_throw(path, to_json(after));
}

Settings OutputFolder::settings_for(const OutputFile& output) const {
  return is_subtitles(output.format) ? with_cue_limits(settings_, command_.cue_limits) : settings_;
}

bool OutputFolder::overwrites(const OutputFile& output) const {
  return command_.overwrite && command_.formats.contains(output.format);
}

Record OutputFolder::read(const fs::path& path) const try {
  return read_record(path);
} catch (const UnreadableRecord&) {
  if (!command_.overwrite) throw;
  return {};
}

}  // namespace troupe::cli
