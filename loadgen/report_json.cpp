#include <cmath>

#include "base/json.hpp"
#include "base/parse/bounded_json.hpp"
#include "loadgen/input_files.hpp"
#include "loadgen/objectives.hpp"

namespace troupe::load {
namespace {

using base::Json;

constexpr const char* format_name = "troupe-load-1";
constexpr std::size_t largest_run_mib = 64;
constexpr std::size_t most_run_values = 1'000'000;

constexpr std::string_view page =
#include "report_page.inc"
    ;

double rounded(double value) { return std::round(value * 1000) / 1000; }

std::optional<double> rounded_if(bool is_known, double value) {
  return is_known ? std::optional(rounded(value)) : std::nullopt;
}

Json json_of(const Times& times) {
  const auto ms = [&](double value) { return rounded_if(times.count > 0, value); };
  return Json::object({{"p50", ms(times.p50)},
                       {"p95", ms(times.p95)},
                       {"p99", ms(times.p99)},
                       {"max", ms(times.max)},
                       {"mean", ms(times.mean)}});
}

Json json_of(const Summary& summary) {
  Json::Members counts;
  Json::Members examples;
  for (const auto& [kind, failures] : summary.errors_by_kind) {
    counts.emplace_back(kind, failures.count);
    examples.emplace_back(kind, failures.example);
  }
  Figures stages = summary.stage_ms;
  for (auto& [stage, ms] : stages) ms = rounded(ms);
  const double word_errors = 100.0 * summary.word_errors / std::max<std::int64_t>(summary.words, 1);
  return Json::object(
      {{"name", summary.name},
       {"seconds", rounded(summary.seconds)},
       {"requests", summary.requests},
       {"completed", summary.completed},
       {"errors", summary.errors},
       {"cancelled", summary.cancelled},
       {"hung_up", summary.hung_up},
       {"requests_per_second", rounded(summary.per_second(summary.completed))},
       {"audio_seconds", rounded(summary.audio_seconds)},
       {"audio_seconds_per_second", rounded(summary.per_second(summary.audio_seconds))},
       {"latency_ms", json_of(summary.latency)},
       {"first_text_ms", json_of(summary.first_text)},
       {"errors_by_kind", Json::object(counts)},
       {"error_examples", Json::object(examples)},
       {"word_errors_percent", rounded_if(summary.words > 0, word_errors)},
       {"changed_texts", summary.changed_texts},
       {"spoken", summary.spoken},
       {"ran_dry", summary.ran_dry},
       {"stage_ms", stages}});
}

Json json_of(const PhaseReport& report) {
  const Phase& phase = report.phase;
  const auto of_level = [](const Level& level) {
    return Json::object({{"load", rounded(level.load)},
                         {"requests_per_second", rounded(level.requests_per_second)},
                         {"audio_seconds_per_second", rounded(level.audio_seconds_per_second)},
                         {"latency_ms", json_of(level.latency)}});
  };
  return json_of(report.summary)
      .with({{"loop", phase.clients > 0 ? "closed" : "open"},
             {"load", rounded(phase.clients + phase.rate)},
             {"burst", phase.burst},
             {"warm_up", phase.warm_up},
             {"start", rounded(report.start)},
             {"ramp", Json::list(report.ramp, of_level)},
             {"harness_busy", rounded(report.harness_busy)},
             {"send_delay_ms", json_of(report.send_delay)}});
}

Json json_of(const Moment& moment) {
  return Json::object({{"start", rounded(moment.start)},
                       {"seconds", rounded(moment.seconds)},
                       {"completed", moment.completed},
                       {"errors", moment.errors},
                       {"in_flight", moment.in_flight},
                       {"latency_ms", json_of(moment.latency)}});
}

Json json_of(const Verdict& verdict) {
  return Json::object({{"measure", verdict.objective.measure},
                       {"traffic", verdict.traffic},
                       {"limit", rounded(verdict.objective.limit)},
                       {"value", rounded_if(verdict.value.has_value(), verdict.value.value_or(0))},
                       {"met", verdict.met},
                       {"text", describe(verdict)}});
}

}  // namespace

std::string to_json(const Report& report) {
  const auto list = [](const auto& values) {
    return Json::list(values, [](const auto& value) { return json_of(value); });
  };
  const std::vector<std::string> faults = report.faults();
  return json_of(report.total)
      .with({{"format", format_name},
             {"target", report.target},
             {"seed", report.seed},
             {"passed", faults.empty()},
             {"faults", Json::list(faults)},
             {"warnings", Json::list(report.warnings)},
             {"no_ending", report.no_ending},
             {"extra_ending", report.extra_ending},
             {"harness_limited", report.harness_limited},
             {"interrupted", report.interrupted},
             {"highest_load", report.highest_load},
             {"objectives", list(report.verdicts)},
             {"mix", list(report.mix)},
             {"phases", list(report.phases)},
             {"timeline", list(report.timeline)}})
      .text();
}

std::string to_html(const std::vector<NamedRun>& runs) {
  if (runs.empty() || runs.size() > 2)
    throw Error(ErrorCode::invalid_input, "a report shows one run or two");
  // Each run goes in as a string, and with no "<", so that nothing in it can become markup.
  const Json data = Json::list(runs, [](const NamedRun& run) {
    return Json::object({{"name", run.name}, {"json", run.json}});
  });
  constexpr std::string_view place = "RUNS_GO_HERE";
  std::string html(page.substr(0, page.find(place)));
  for (const char byte : data.text()) html += byte == '<' ? "\\u003c" : std::string(1, byte);
  return html.append(page.substr(page.find(place) + place.size()));
}

NamedRun read_run(const std::filesystem::path& file) {
  NamedRun run{file.stem(), read_whole(file, largest_run_mib)};
  const auto [value, fault, cause, position] = base::parse_json(run.json, most_run_values);
  if (fault == base::ParsedJson::Fault::too_many_values)
    throw error_at(file, 0, "its JSON has " + cause);
  if (base::string_at(value, "/format") != format_name)
    throw error_at(file, 0, "this is not the output of troupe load --json");
  return run;
}

}  // namespace troupe::load
