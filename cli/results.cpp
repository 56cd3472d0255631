#include "cli/results.hpp"

#include <cerrno>

#include "base/json.hpp"
#include "base/printable.hpp"
#include "cli/atomic_file.hpp"
#include "troupe/transcript_formats.hpp"

namespace troupe::cli {
namespace {

using base::Json;

std::string json_line(const Input& input, const Json& result) {
  return Json::object({{"file", base::valid_utf8(input.name)}}).joined_with(result).text() + '\n';
}

Json result_json(const Transcript& transcript, bool with_words) {
  Json result = Json::written(format_verbose_json(transcript, with_words));
  if (transcript.warnings.empty()) return result;
  return std::move(result).with({{"warnings", Json::list(transcript.warnings, base::valid_utf8)}});
}

std::string render(Format format, bool words, const CueLimits& limits, const Input& input,
                   const Transcript& transcript) {
  switch (format) {
    case Format::json:
      return json_line(input, result_json(transcript, words));
    case Format::srt:
      return format_srt(transcript, limits);
    case Format::vtt:
      return format_vtt(transcript, limits);
    case Format::rttm:
      return format_rttm(
          transcript,
          base::valid_utf8(std::filesystem::path(input.relative).replace_extension().native()));
    case Format::text:
      break;
  }
  return format_text(transcript);
}

bool is_full_disk(const std::exception& error) {
  const auto* failure = dynamic_cast<const std::system_error*>(&error);
  return failure != nullptr &&
         (failure->code().value() == ENOSPC || failure->code().value() == EDQUOT);
}

}  // namespace

void Results::start(std::size_t job) {
  if (folder_ != nullptr) started_[job] = OutputFolder::fingerprint(plan_.jobs[job]);
}

void Results::succeed(std::size_t job, const Transcript& transcript) {
  const Input& input = plan_.jobs[job].input;
  for (const std::string& warning : transcript.warnings) {
    console_.report(input.name + ": warning: " + warning);
  }
  if (!plan_.jobs[job].outputs.empty()) {
    write_files(job, transcript);
    return;
  }
  const Format format = *command_.formats.begin();
  std::string text = render(format, command_.words, command_.cue_limits, input, transcript);
  if (format == Format::text && plan_.several_inputs) {
    if (!text.empty()) std::replace(text.begin(), text.end() - 1, '\n', ' ');  // Between speakers.
    text = base::printable(input.name) + '\t' + (text.empty() ? "\n" : text);
  }
  print_in_turn(job, std::move(text));
}

void Results::fail(std::size_t job, const std::string& cause) {
  const Input& input = plan_.jobs[job].input;
  ++failures_;
  console_.report(input.name + ": " + cause);
  started_.erase(job);
  if (command_.output_dir || command_.output_file) return;
  const Json error = Json::object({{"error", base::valid_utf8(cause)}});
  print_in_turn(job, command_.formats.contains(Format::json) ? json_line(input, error) : "");
}

void Results::write_files(std::size_t job, const Transcript& transcript) try {
  const auto& [input, outputs] = plan_.jobs[job];
  std::vector<std::string> texts;
  texts.reserve(outputs.size());
  for (const OutputFile& output : outputs)
    texts.push_back(render(output.format, output.words, command_.cue_limits, input, transcript));
  if (folder_ != nullptr) {
    folder_->save(plan_.jobs[job], started_.extract(job).mapped(), texts);
    return;
  }
  const std::filesystem::path& file = outputs.front().path;
  if (!command_.overwrite && is_taken(file)) refuse_to_replace(file);
  write_or_throw(file, texts.front());
} catch (const std::runtime_error& error) {
  // Going on would spend hours on results that have nowhere to go.
  if (is_full_disk(error)) throw;
  ++failures_;
  console_.report(error.what());
}

void Results::print_in_turn(std::size_t job, std::string text) {
  waiting_bytes_ += text.size();
  waiting_.emplace(job, std::move(text));
  while (const auto next = waiting_.extract(next_to_print_)) {
    console_.print(next.mapped());
    waiting_bytes_ -= next.mapped().size();
    ++next_to_print_;
  }
}

}  // namespace troupe::cli
