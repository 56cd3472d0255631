#include <algorithm>

#include "loadgen/objectives.hpp"
#include "loadgen/phase_runner.hpp"
#include "loadgen/scenario.hpp"
#include "loadgen/search.hpp"
#include "loadgen/strings.hpp"

namespace troupe::load {
namespace {

/// How the harness held a phase back, or nothing if it did not.
std::string harness_trouble(const PhaseReport& phase) {
  const Summary& summary = phase.summary;
  if (const auto unsent = summary.errors_by_kind.find(PhaseRunner::not_sent);
      unsent != summary.errors_by_kind.end()) {
    return "it could not send " + counted(unsent->second.count, "request");
  }
  if (phase.send_delay.p95 > std::max(20.0, summary.latency.p95 / 10))
    return "it sent one request in 20 at least " + figure(phase.send_delay.p95) + " ms late";
  // A short phase is mostly the setting up of connections.
  if (phase.harness_busy > 0.9 && summary.seconds >= 0.5)
    return "its thread was busy " + figure(100 * phase.harness_busy) + "% of the time";
  return "";
}

/// Latency counts only completed requests. Without a limit on errors, a search would therefore pass
/// at any load that the target refuses quickly.
Scenario with_limit_on_errors(Scenario scenario) {
  if (scenario.search &&
      std::ranges::count(scenario.objectives, "errors", &Objective::measure) == 0)
    scenario.objectives.push_back({"errors", 0});
  return scenario;
}

class Run {
 public:
  Run(const Scenario& scenario, Target& target, const Watcher& watcher)
      : rig_(scenario, target, watcher) {}

  Report play() {
    const Scenario& scenario = rig_.scenario;
    for (const Traffic& traffic : scenario.mix) {
      if (traffic.live && std::ranges::count(traffic.clips, nullptr, &Clip::pcm) > 0)
        throw Error(ErrorCode::invalid_input,
                    in_quotes(traffic.name) + " is live, but has a clip with no sound");
    }
    report_ = {.target = rig_.target.name(), .seed = scenario.seed, .searched = scenario.search};
    for (const Phase& phase : scenario.phases) {
      if (report_.interrupted) break;
      if (scenario.search && &phase == &scenario.phases.back()) {
        search_from(phase);
      } else {
        play_phase(phase);
      }
    }
    const Books& books = rig_.books;
    report_.timeline = books.history.moments(Clock::now());
    report_.no_ending = books.no_ending;
    report_.extra_ending = books.extra_ending;
    // A search has put its best step here, unless it was interrupted in the first.
    if (report_.mix.empty()) {
      report_.total = books.measured.total().summary("total", measured_);
      report_.mix = books.measured.by_traffic(measured_);
      report_.verdicts = judge(scenario, report_.total, report_.mix);
    }
    return report_;
  }

 private:
  PhaseRunner::Result play_phase(Phase phase) {
    if (phase.name.empty()) phase.name = (phase.warm_up ? "warm-up, " : "") + describe_load(phase);
    PhaseRunner::Result result = PhaseRunner(rig_, phase).run();
    report_.phases.push_back(result.report);
    if (result.interrupted_with) {
      report_.interrupted = true;
      report_.warnings.push_back("the run was interrupted, which leaves out " +
                                 counted(*result.interrupted_with, "unfinished request"));
    }
    if (phase.warm_up) return result;
    measured_ += Seconds(result.report.summary.seconds);
    if (const std::string trouble = harness_trouble(result.report); !trouble.empty()) {
      report_.harness_limited = true;
      report_.warnings.push_back("the harness was the bottleneck in " + in_quotes(phase.name) +
                                 ": " + trouble);
    }
    return result;
  }

  void search_from(Phase phase) {
    const bool is_closed = phase.clients > 0;
    // Clients beyond the number of requests would add no load.
    const double most_clients =
        std::min<double>(rig_.target.capacity(), phase.requests.value_or(Scenario::most_in_flight));
    const double start = phase.clients + phase.rate;
    Search search(start, std::max(start, is_closed ? most_clients : Scenario::highest_rate),
                  is_closed);
    phase.name.clear();
    for (auto load = search.next(); load; load = search.next()) {
      phase.clients = is_closed ? static_cast<int>(*load) : 0;
      phase.rate = is_closed ? 0 : *load;
      const PhaseRunner::Result step = play_phase(phase);
      if (report_.interrupted) break;
      const auto verdicts = judge(rig_.scenario, step.report.summary, step.mix);
      const bool holds = std::ranges::all_of(verdicts, &Verdict::met);
      if (holds || !search.highest()) {
        report_.total = step.report.summary;
        report_.mix = step.mix;
        report_.verdicts = verdicts;
      }
      search.record(holds);
    }
    report_.highest_load = search.highest();
    if (search.highest() && !search.has_missed())
      report_.warnings.emplace_back("every load that was tried held, so the highest may be higher");
  }

  Rig rig_;
  Report report_;
  Seconds measured_{0};
};

int most_clients(const Scenario& scenario) {
  double most = 0;
  for (const Phase& phase : scenario.phases) {
    if (phase.clients > 0) most = std::max({most, 1.0 * phase.clients, phase.ramp_to.value_or(0)});
  }
  return static_cast<int>(std::ceil(most));
}

}  // namespace

Report run(const Scenario& scenario, const Server& server, const Watcher& watcher) {
  check(scenario);
  return Run(with_limit_on_errors(scenario), *make_target(server, most_clients(scenario)), watcher)
      .play();
}

Report run(const Scenario& scenario, const Embedded& embedded, const Watcher& watcher) {
  check(scenario);
  return Run(with_limit_on_errors(scenario), *make_target(embedded), watcher).play();
}

std::vector<std::string> Report::faults() const {
  std::vector<std::string> faults;
  if (no_ending > 0) faults.push_back(counted(no_ending, "request") + " had no ending");
  if (extra_ending > 0)
    faults.push_back(counted(extra_ending, "request") + " went on after the ending");
  if (total.completed + total.cancelled + total.hung_up == 0)
    faults.emplace_back("no request completed");
  if (searched && !highest_load) faults.emplace_back("no load that was tried met the objectives");
  for (const Verdict& verdict : verdicts) {
    if (!verdict.met) faults.push_back("missed " + describe(verdict));
  }
  return faults;
}

}  // namespace troupe::load
