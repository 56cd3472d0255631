#include <unistd.h>

#include <algorithm>

#include "base/json.hpp"
#include "cli/atomic_file.hpp"
#include "cli/commands.hpp"
#include "cli/run_jobs.hpp"
#include "cli/speech_runtime.hpp"
#include "speech/families/asr_table.hpp"
#include "speech/speakers/tasks.hpp"

namespace troupe::cli {
namespace {

using Clock = std::chrono::steady_clock;

void make_output_folder(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (!error && access(folder.c_str(), W_OK) != 0) error = {errno, std::generic_category()};
  if (error) throw std::system_error(error, "cannot write to " + folder.string());
}

/// Loading ahead of the requests makes a model's error appear once, and not for every input.
std::unique_ptr<Runtime> start_runtime(const TranscribeCommand& command, Console& console) {
  auto runtime = start_speech_runtime(command, console);
  if (command.output_dir) make_output_folder(*command.output_dir);
  if (command.output_file)
    make_output_folder(std::filesystem::absolute(*command.output_file).parent_path());
  if (command.speakers) {
    runtime->load(speaker_network_kind, command.config.speaker_model).get();
    runtime->load(speaker_network_kind, speech::segmentation_model).get();
  }
  if (command.asks_for_text()) {
    runtime->load(transcription_kind, speech::model_to_load(command.config.model, command.options))
        .get();
  }
  return runtime;
}

void write_trace(const std::string& file, Runtime* runtime) {
  if (runtime == nullptr) return write_or_throw(file, to_chrome_trace({}));
  write_or_throw(file, to_chrome_trace(runtime->timeline().get(),
                                       runtime->state().get().registry.recent_requests));
}

double seconds_between(Clock::time_point start, Clock::time_point end) {
  return std::chrono::duration<double>(end - start).count();
}

}  // namespace

ExitStatus run(const TranscribeCommand& command, Console& console) {
  if (command.live) return run_live(command, console);
  Plan plan = plan_jobs(command);
  const auto folder = command.output_dir ? std::make_unique<OutputFolder>(command) : nullptr;
  const bool in_step = !folder || folder->leave_out_finished(plan, console);
  const bool has_work =
      std::ranges::any_of(plan.jobs, [](const Job& job) { return job.input.problem.empty(); });

  const auto started = Clock::now();
  const auto runtime = has_work ? start_runtime(command, console) : nullptr;
  const auto loaded = Clock::now();
  Results results(command, plan, folder.get(), console);
  const double audio_seconds = run_jobs(command, plan, runtime.get(), results, console);
  const auto written = Clock::now();

  if (!command.trace_file.empty()) write_trace(command.trace_file, runtime.get());
  if (results.failures() > 0 && plan.jobs.size() > 1) {
    console.report(std::to_string(results.failures()) + " of " + std::to_string(plan.jobs.size()) +
                   " inputs failed");
  }
  if (command.stats) {
    const auto stats = base::Json::object({{"load_seconds", seconds_between(started, loaded)},
                                           {"transcribe_seconds", seconds_between(loaded, written)},
                                           {"audio_seconds", audio_seconds},
                                           {"files", plan.jobs.size() - results.failures()}});
    console.report_verbatim(stats.text() + '\n');
  }
  return in_step && results.failures() == 0 ? ExitStatus::success : ExitStatus::failure;
}

}  // namespace troupe::cli
