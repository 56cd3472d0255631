#include "loadgen/objectives.hpp"

#include "loadgen/scenario.hpp"
#include "loadgen/strings.hpp"
#include "loadgen/texts.hpp"

namespace troupe::load {
namespace {

using Value = std::optional<double>;

struct Measure {
  std::string_view name;
  std::string_view unit;
  bool is_floor;
  Value (*of)(const Summary&);
};

constexpr std::string_view in_ms = " ms";
constexpr std::string_view in_percent = "%";

template <Times Summary::* times, double Times::* which>
Value time_of(const Summary& summary) {
  return (summary.*times).count > 0 ? Value(summary.*times.*which) : std::nullopt;
}

Value percent(double part, double whole) {
  return whole > 0 ? Value(100 * part / whole) : std::nullopt;
}

constexpr auto measures = std::to_array<Measure>({
    {"p50", in_ms, false, time_of<&Summary::latency, &Times::p50>},
    {"p95", in_ms, false, time_of<&Summary::latency, &Times::p95>},
    {"p99", in_ms, false, time_of<&Summary::latency, &Times::p99>},
    {"max", in_ms, false, time_of<&Summary::latency, &Times::max>},
    {"first_text_p95", in_ms, false, time_of<&Summary::first_text, &Times::p95>},
    {"errors", in_percent, false, [](const Summary& s) { return percent(s.errors, s.requests); }},
    {"word_errors", in_percent, false,
     [](const Summary& s) { return percent(s.word_errors, s.words); }},
    {"changed_texts", in_percent, false,
     [](const Summary& s) { return percent(s.changed_texts, s.completed); }},
    {"ran_dry", in_percent, false, [](const Summary& s) { return percent(s.ran_dry, s.spoken); }},
    {"requests_per_second", "", true,
     [](const Summary& s) { return Value(s.per_second(s.completed)); }},
    {"audio_seconds_per_second", "", true,
     [](const Summary& s) { return Value(s.per_second(s.audio_seconds)); }},
});

const Measure& measure_named(std::string_view name) {
  std::string names;
  for (const Measure& measure : measures) {
    if (measure.name == name) return measure;
    names.append(names.empty() ? "" : ", ").append(measure.name);
  }
  throw Error(ErrorCode::invalid_input,
              "there is no objective " + in_quotes(name) + ", only " + names);
}

Verdict judge_one(const Objective& objective, const Summary& summary, const std::string& traffic) {
  const Measure& measure = measure_named(objective.measure);
  const Value value = measure.of(summary);
  // So that 7 in 100 meets 7%, whichever way each was rounded.
  const double slack = 1e-9;
  const bool met = value && (measure.is_floor ? *value >= objective.limit - slack
                                              : *value <= objective.limit + slack);
  return {traffic, objective, value, met};
}

}  // namespace

Objective parse_objective(std::string_view measure, std::string_view limit) {
  const std::string_view unit = measure_named(measure).unit;
  Objective objective{std::string(measure)};
  if (unit == in_ms) {
    objective.limit = 1000 * parse_time(limit).count();
  } else {
    objective.limit = unit == in_percent ? 100 * parse_share(limit) : parse_number(limit);
  }
  check(objective);
  return objective;
}

void check(const Objective& objective) {
  const std::string name(measure_named(objective.measure).name);
  if (std::isnan(objective.limit) || objective.limit < 0)
    throw Error(ErrorCode::invalid_input, "the limit on " + name + " must be 0 or more");
}

std::vector<Verdict> judge(const Scenario& scenario, const Summary& total,
                           const std::vector<Summary>& mix) {
  std::vector<Verdict> verdicts;
  const auto add = [&](const auto& objectives, const Summary& summary, const std::string& traffic) {
    for (const Objective& each : objectives) verdicts.push_back(judge_one(each, summary, traffic));
  };
  add(scenario.objectives, total, "");
  for (std::size_t i = 0; i < mix.size(); ++i) add(scenario.mix[i].objectives, mix[i], mix[i].name);
  return verdicts;
}

std::string describe(const Verdict& verdict) {
  const Measure& measure = measure_named(verdict.objective.measure);
  const auto amount = [&](double value) { return figure(value).append(measure.unit); };
  std::string text = verdict.objective.measure;
  if (!verdict.traffic.empty()) text += " of " + in_quotes(verdict.traffic);
  text += verdict.value ? ": " + amount(*verdict.value) : ": not measured";
  return text + (measure.is_floor ? ", against at least " : ", against at most ") +
         amount(verdict.objective.limit);
}

}  // namespace troupe::load
