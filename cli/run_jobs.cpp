#include "cli/run_jobs.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <list>

#include "cli/job_window.hpp"
#include "cli/transcription_progress.hpp"
#include "troupe/audio_file.hpp"

namespace troupe::cli {
namespace {

class JobRunner {
 public:
  JobRunner(const TranscribeCommand& command, const Plan& plan, Runtime* runtime, Results& results,
            Console& console)
      : command_(command),
        jobs_(plan.jobs),
        runtime_(runtime),
        results_(results),
        progress_(plan, console),
        window_(runtime != nullptr ? runtime->state().get() : State()) {}

  double run_all() {
    for (start_jobs(); !running_.empty(); start_jobs()) {
      for (const Running& job : running_) progress_.count_running(input_of(job), job.transcript);
      progress_.show();
      news_->wait(0);
      *news_ = 0;
      for (auto job = running_.begin(); job != running_.end();) {
        job = drain(*job) ? running_.erase(job) : std::next(job);
      }
    }
    return progress_.ended_seconds();
  }

 private:
  struct Running {
    std::size_t index;
    Handle handle;
    Transcript transcript;
  };

  const Input& input_of(const Running& job) const { return jobs_[job.index].input; }

  Request request_for(const Job& job, const std::shared_ptr<AudioSource>& audio) const {
    const std::string& model = command_.config.model;
    if (!command_.speakers) {
      return {transcription_kind, model,
              Transcription{audio, command_.options, command_.splits_channels, command_.script}};
    }
    // An output folder also brings up to date the formats that this run does not ask for.
    const auto is_text = [](const OutputFile& output) { return output.format != Format::rttm; };
    Diarization diarization{audio, std::nullopt, *command_.speakers, {}, command_.script};
    if (command_.asks_for_text() || std::ranges::any_of(job.outputs, is_text))
      diarization.transcription = command_.options;
    return {diarization_kind, model, std::move(diarization)};
  }

  void start_jobs() {
    for (; next_ < jobs_.size() && results_.has_room(); ++next_) {
      const Input& input = jobs_[next_].input;
      if (!input.problem.empty()) {
        results_.fail(next_, input.problem);
        progress_.count_ended(input, 0);
        continue;
      }
      if (!window_.admits(input)) return;
      results_.start(next_);
      // A refusal can only be of the options, which all jobs share, so it ends the run.
      const auto audio = input.name == standard_input ? audio_from_descriptor(STDIN_FILENO)
                                                      : audio_from_file(input.name);
      const auto wake = [news = news_] {
        *news = 1;
        news->notify_one();
      };
      running_.push_back({next_, runtime_->submit(request_for(jobs_[next_], audio), wake)});
      window_.add(input);
    }
  }

  /// Returns whether the job has ended.
  bool drain(Running& job) {
    while (auto chunk = job.handle.try_next()) {
      if (auto* data = std::get_if<Data>(&*chunk)) {
        job.transcript.append(std::any_cast<Transcript>(std::move(data->payload)));
        continue;
      }
      const auto& error = std::get<Ending>(*chunk).error;
      if (error) {
        results_.fail(job.index, error->what());
      } else {
        results_.succeed(job.index, job.transcript);
      }
      progress_.count_ended(input_of(job), error ? 0 : job.transcript.duration);
      window_.remove(input_of(job));
      return true;
    }
    return false;
  }

  const TranscribeCommand& command_;
  const std::vector<Job>& jobs_;
  Runtime* runtime_;
  Results& results_;
  TranscriptionProgress progress_;
  JobWindow window_;
  /// 1 if a job may have a chunk to read. It is shared, because the runtime may set it after an
  /// error has unwound this object.
  std::shared_ptr<std::atomic<int>> news_ = std::make_shared<std::atomic<int>>();
  std::list<Running> running_;
  std::size_t next_ = 0;
};

}  // namespace

double run_jobs(const TranscribeCommand& command, const Plan& plan, Runtime* runtime,
                Results& results, Console& console) {
  return JobRunner(command, plan, runtime, results, console).run_all();
}

}  // namespace troupe::cli
