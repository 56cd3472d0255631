#include "loadgen/phase_runner.hpp"

#include <utility>

#include "loadgen/strings.hpp"

namespace troupe::load {
namespace {

constexpr Seconds look_interval{0.1};
/// Past this a request is not sent at all, so that a harness that cannot keep up still ends.
constexpr Seconds longest_send_delay{10};
constexpr Seconds longest_rest{10};
/// Answers are read after this many sends, so that a backlog of sends does not add to their times.
constexpr int sends_in_a_row = 64;
constexpr std::size_t ramp_parts = 8;

}  // namespace

PhaseRunner::PhaseRunner(Rig& rig, const Phase& phase)
    : rig_(rig),
      phase_(phase),
      arrivals_(phase, rig.gaps),
      ledger_(rig.scenario.mix),
      ramp_(phase.ramp_to ? ramp_parts : 0) {}

PhaseRunner::Result PhaseRunner::run() {
  for (TimePoint now = start_; may_go_on(now); now = Clock::now()) {
    send_due(now);
    rig_.books.history.note_in_flight(now, std::ssize(flights_));
    for (const Outcome& outcome : rig_.target.collect()) take_answer(outcome);
    now = Clock::now();
    ring_alarms(now);
    if (flights_.empty() && has_sent_all(now)) return result(now);
    wait();
  }
  const TimePoint end = Clock::now();
  for (const auto& [id, flight] : flights_) rig_.target.drop(id);
  Result cut_short = result(end);
  cut_short.interrupted_with = flights_.size();
  return cut_short;
}

bool PhaseRunner::has_sent_all(TimePoint now) const {
  if (sent_ == phase_.requests) return true;
  const bool is_over = phase_.duration && now - start_ >= *phase_.duration;
  if (phase_.clients > 0) return is_over;
  // An open loop lasts its whole duration, or its rate would come out too high.
  return !arrivals_.next() && (is_over || !phase_.duration);
}

std::optional<TimePoint> PhaseRunner::next_due(TimePoint now) const {
  if (has_sent_all(now)) return std::nullopt;
  if (phase_.clients == 0) {
    const auto due = arrivals_.next();
    return due ? std::optional(after(start_, *due)) : std::nullopt;
  }
  const auto busy = static_cast<std::int64_t>(flights_.size() + resting_.size());
  if (busy < std::llround(load_at(phase_, now - start_))) return now;
  return std::nullopt;
}

void PhaseRunner::send_due(TimePoint now) {
  resting_.erase(resting_.begin(), resting_.upper_bound(now));
  for (int count = 0; count < sends_in_a_row; ++count) {
    const auto due = next_due(now);
    if (!due || *due > now) return;
    if (phase_.clients == 0) arrivals_.pop();
    send(*due);
  }
}

void PhaseRunner::send(TimePoint due) {
  ++sent_;
  const Pick pick = rig_.dealer.next();
  Flight flight{{++rig_.calls, &rig_.scenario.mix[pick.traffic], pick.clip}, pick, due};
  const TimePoint now = Clock::now();
  send_delay_.add(now - due);
  const bool is_full = std::ssize(flights_) >= rig_.target.capacity();
  if (is_full || now - due > longest_send_delay) {
    Outcome outcome{.ended = now};
    outcome.fail(not_sent, is_full ? "the harness had no room for another request"
                                   : "the harness was over 10 s behind");
    return record(flight, outcome);
  }
  flight.exit_is_next = pick.exit != Pick::Exit::none && pick.exit_after < rig_.scenario.timeout;
  set_alarm(flight, after(due, flight.exit_is_next ? pick.exit_after : rig_.scenario.timeout));
  flights_.emplace(flight.call.id, flight);
  rig_.target.start(flight.call);
}

void PhaseRunner::set_alarm(Flight& flight, TimePoint when) {
  alarms_.erase({flight.alarm, flight.call.id});
  flight.alarm = when;
  alarms_.emplace(when, flight.call.id);
}

void PhaseRunner::ring_alarms(TimePoint now) {
  while (!alarms_.empty() && alarms_.begin()->first <= now) {
    const std::uint64_t id = alarms_.begin()->second;
    Flight& flight = flights_.at(id);
    const bool gives_up = std::exchange(flight.exit_is_next, false);
    if (gives_up && flight.pick.exit == Pick::Exit::cancel) {
      rig_.target.cancel(id);
      set_alarm(flight, after(flight.due, rig_.scenario.timeout));
      continue;
    }
    rig_.target.drop(id);
    Outcome outcome{id, Outcome::Result::hung_up, now};
    if (!gives_up) {
      outcome.endings = 0;
      outcome.fail("timeout", "no ending within " + figure(rig_.scenario.timeout.count()) + " s");
    }
    land(outcome);
  }
}

void PhaseRunner::take_answer(const Outcome& outcome) {
  if (!std::exchange(rig_.has_had_answer, true) && !outcome.fatal_if_first.empty())
    throw Error(ErrorCode::invalid_input, outcome.fatal_if_first);
  land(outcome);
}

void PhaseRunner::land(const Outcome& outcome) {
  const Flight flight = flights_.at(outcome.id);
  flights_.erase(outcome.id);
  alarms_.erase({flight.alarm, outcome.id});
  if (phase_.clients > 0 && outcome.retry_after > Seconds(0)) {
    resting_.insert(after(outcome.ended, std::min(outcome.retry_after, longest_rest)));
  } else if (phase_.clients > 0 && flight.call.traffic->listen && outcome.player &&
             outcome.result == Outcome::Result::completed) {
    resting_.insert(outcome.player->busy_until);
  }
  record(flight, outcome);
}

void PhaseRunner::record(const Flight& flight, const Outcome& outcome) {
  Books& books = rig_.books;
  Entry entry{outcome, *flight.call.clip, flight.due, flight.pick.exit == Pick::Exit::none};
  if (outcome.result == Outcome::Result::completed && outcome.text)
    entry.heard = &books.texts.note(flight.call, *outcome.text);
  if (outcome.endings == 0) ++books.no_ending;
  if (outcome.endings > 1) ++books.extra_ending;
  books.history.add(entry);
  if (!phase_.warm_up) books.measured.add(flight.pick.traffic, entry);
  ledger_.add(flight.pick.traffic, entry);
  if (ramp_.empty() || !phase_.duration) return;
  const Seconds part = *phase_.duration / ramp_parts;
  const auto index_at = [&](TimePoint at) {
    return static_cast<std::size_t>((at - start_) / part);
  };
  if (index_at(flight.due) < ramp_parts) ramp_[index_at(flight.due)].due.add(entry);
  if (index_at(outcome.ended) < ramp_parts) ramp_[index_at(outcome.ended)].ended.add(entry);
}

void PhaseRunner::wait() {
  const TimePoint now = Clock::now();
  TimePoint until = std::min(next_look_, next_due(now).value_or(next_look_));
  if (!alarms_.empty()) until = std::min(until, alarms_.begin()->first);
  if (!resting_.empty()) until = std::min(until, *resting_.begin());
  if (phase_.duration && now - start_ < *phase_.duration)
    until = std::min(until, after(start_, *phase_.duration));
  if (until <= now) return;
  rig_.target.wait(until);
  waited_ += Clock::now() - now;
}

bool PhaseRunner::may_go_on(TimePoint now) {
  if (now < next_look_) return true;
  next_look_ = after(now, look_interval);
  if (!rig_.watcher) return true;
  Status status{phase_.name, std::nullopt, std::ssize(flights_),
                ledger_.total().glance(now - start_)};
  const double by_time = phase_.duration ? (now - start_) / *phase_.duration : 0;
  const double by_count = phase_.requests ? 1.0 * status.so_far.requests / *phase_.requests : 0;
  if (phase_.duration || phase_.requests) status.fraction = std::max(by_time, by_count);
  return rig_.watcher(status);
}

PhaseRunner::Result PhaseRunner::result(TimePoint end) const {
  const Seconds took = end - start_;
  PhaseReport report{.phase = phase_,
                     .start = Seconds(start_ - rig_.books.start).count(),
                     .summary = ledger_.total().summary(phase_.name, took),
                     .harness_busy = took > Seconds(0) ? 1 - waited_ / took : 0,
                     .send_delay = send_delay_.times()};
  const Seconds part = phase_.duration.value_or(took) / ramp_parts;
  // An interrupt or the limit on requests can end it before its last part.
  for (std::size_t i = 0; i < ramp_.size() && (i + 1) * part <= took + Milliseconds(1); ++i) {
    const Summary ended = ramp_[i].ended.glance(part);
    report.ramp.push_back({load_at(phase_, (i + 0.5) * part), ended.per_second(ended.completed),
                           ended.per_second(ended.audio_seconds),
                           ramp_[i].due.glance(part).latency});
  }
  return {std::move(report), ledger_.by_traffic(took)};
}

}  // namespace troupe::load
