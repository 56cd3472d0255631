#include "cli/load.hpp"

#include <algorithm>
#include <atomic>

#include "cli/atomic_file.hpp"
#include "cli/interrupts.hpp"
#include "cli/speech_runtime.hpp"
#include "loadgen/strings.hpp"
#include "troupe/audio_file.hpp"
#include "troupe/live.hpp"

namespace troupe::cli {
namespace {

/// The mix's models are loaded first, so that no request's time includes that.
load::Embedded speech_target(const LoadCommand& command, const load::Scenario& scenario,
                             Console& console) {
  load::Embedded target{.runtime = start_speech_runtime(command, console)};
  std::set<std::pair<std::string, bool>> models;
  for (const load::Traffic& traffic : scenario.mix) models.emplace(traffic.model, traffic.speak);
  for (const auto& [model, speaks] : models) {
    target.runtime->load(speaks ? synthesis_kind : transcription_kind, model).get();
    target.name += ", " + model;
  }
  target.make_request = [](const load::Clip& clip, const std::string& language) {
    return Request{.kind = transcription_kind,
                   .payload = Transcription{audio_from_file(clip.file), {.language = language}}};
  };
  target.make_stream = [](const std::string& language) {
    const auto audio = std::make_shared<LiveAudio>(PcmFormat{.rate = 24000});
    const LiveOptions options{{.language = language}, {.follows_voice = false}};
    return load::Stream{
        {.kind = transcription_kind, .payload = LiveTranscription{audio, options}},
        [audio](std::string_view pcm) { return audio->push(std::as_bytes(std::span(pcm))); },
        [audio] { audio->close(); }};
  };
  target.text_of = [](const Payload& data) {
    if (const auto* event = std::any_cast<LiveEvent>(&data)) return event->text;
    std::string text;
    for (const auto& segment : std::any_cast<const Transcript&>(data).segments)
      text += segment.text;
    return text;
  };
  return target;
}

std::string live_line(const load::Status& status) {
  using load::figure;
  const load::Summary& so_far = status.so_far;
  std::string line = status.phase + ": " + figure(so_far.completed) + " done, " +
                     figure(status.in_flight) + " open";
  if (so_far.errors > 0) line += ", " + figure(so_far.errors) + " failed";
  if (so_far.latency.count > 0) line += ", p95 " + figure(so_far.latency.p95) + " ms";
  return line + ", " + figure(so_far.per_second(so_far.completed)) + "/s";
}

load::Report play(const LoadCommand& command, const load::Scenario& scenario, Console& console) {
  std::optional<load::Embedded> embedded;
  if (scenario.script) {
    embedded = load::scripted_target(*scenario.script, scenario.seed, command.config.runtime);
  } else if (command.server.url.empty()) {
    embedded = speech_target(command, scenario, console);
  }
  std::atomic<bool> interrupted = false;
  const OnInterrupt handler([&interrupted] { interrupted = true; });
  const auto watch = [&](const load::Status& status) {
    console.show_progress(status.fraction, live_line(status));
    return !interrupted;
  };
  return embedded ? load::run(scenario, *embedded, watch)
                  : load::run(scenario, command.server, watch);
}

std::vector<load::NamedRun> earlier_runs(const LoadCommand& command) {
  const bool has_work = !command.inputs.empty() || !command.manifest.empty() ||
                        !command.scenario.empty() || !command.server.url.empty();
  if (command.compare.size() > (has_work ? 1 : 2))
    throw UsageError("a report has room for two runs: this one and one to compare, or two saved");
  std::vector<load::NamedRun> runs(command.compare.size());
  as_usage([&] { std::ranges::transform(command.compare, runs.begin(), load::read_run); });
  return runs;
}

}  // namespace

ExitStatus run(const LoadCommand& command, Console& console) {
  std::vector<load::NamedRun> runs = earlier_runs(command);
  if (runs.size() == 2) {
    write_or_throw(command.report, load::to_html(runs));
    return ExitStatus::success;
  }
  const load::Scenario scenario = as_usage([&] { return make_scenario(command, console); });
  const load::Report report = play(command, scenario, console);
  console.hide_progress();

  runs.push_back({"this run", load::to_json(report)});
  console.print(command.json ? runs.back().json + '\n' : load::to_table(report));
  for (const std::string& warning : report.warnings) console.report(warning);
  const std::vector<std::string> faults = report.faults();
  for (const std::string& fault : faults) console.report(fault);
  if (!command.report.empty()) write_or_throw(command.report, load::to_html(runs));
  if (report.interrupted) return ExitStatus::interrupted;
  return faults.empty() ? ExitStatus::success : ExitStatus::failure;
}

}  // namespace troupe::cli
