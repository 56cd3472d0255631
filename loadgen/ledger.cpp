#include "loadgen/ledger.hpp"

namespace troupe::load {

void Tally::add(const Entry& entry) {
  ++counts_.requests;
  switch (entry.outcome.result) {
    case Outcome::Result::completed:
      add_completed(entry);
      break;
    case Outcome::Result::cancelled:
      ++counts_.cancelled;
      break;
    case Outcome::Result::hung_up:
      ++counts_.hung_up;
      break;
    case Outcome::Result::failed:
      ++counts_.errors;
      Failures& failures = counts_.errors_by_kind[entry.outcome.error_kind];
      if (++failures.count == 1) failures.example = one_line(entry.outcome.error);
  }
}

void Tally::add_completed(const Entry& entry) {
  const Outcome& outcome = entry.outcome;
  ++counts_.completed;
  counts_.audio_seconds += outcome.player ? outcome.player->heard.count() : entry.clip.seconds;
  if (outcome.player) ++counts_.spoken;
  if (outcome.player && outcome.player->ran_dry) ++counts_.ran_dry;
  if (entry.heard != nullptr) ++texts_[entry.heard];
  if (!entry.is_timed) return;
  latency_.add(entry.latency());
  first_text_.add(outcome.first_text.value_or(outcome.ended) - entry.due);
  for (const auto& [stage, ms] : outcome.stage_ms) {
    if (stage_ms_.size() == most_stages && !stage_ms_.contains(stage)) continue;
    Sum& sum = stage_ms_[stage];
    sum.total += ms;
    ++sum.count;
  }
}

Summary Tally::glance(Seconds over) const {
  Summary summary = counts_;
  summary.seconds = over.count();
  summary.latency = latency_.times();
  summary.first_text = first_text_.times();
  for (const auto& [stage, sum] : stage_ms_) summary.stage_ms[stage] = sum.total / sum.count;
  return summary;
}

Summary Tally::summary(std::string name, Seconds over) const {
  Summary summary = glance(over);
  summary.name = std::move(name);
  for (const auto& [heard, count] : texts_) {
    const WordErrors score = heard->word_errors();
    summary.words += count * score.words;
    summary.word_errors += count * score.errors;
    if (!heard->is_first()) summary.changed_texts += count;
  }
  return summary;
}

void Ledger::add(std::size_t traffic, const Entry& entry) {
  total_.add(entry);
  by_traffic_[traffic].add(entry);
}

std::vector<Summary> Ledger::by_traffic(Seconds over) const {
  std::vector<Summary> summaries(mix_.size());
  for (std::size_t i = 0; i < mix_.size(); ++i)
    summaries[i] = by_traffic_[i].summary(mix_[i].name, over);
  return summaries;
}

void History::add(const Entry& entry) {
  Stretch& stretch = at(entry.outcome.ended);
  if (entry.outcome.result == Outcome::Result::completed) ++stretch.completed;
  if (entry.outcome.result == Outcome::Result::failed) ++stretch.errors;
  if (entry.has_latency()) at(entry.due).latency.add(entry.latency());
}

void History::note_in_flight(TimePoint now, std::int64_t count) {
  Stretch& stretch = at(now);
  stretch.in_flight = std::max(stretch.in_flight, count);
}

std::vector<Moment> History::moments(TimePoint end) const {
  std::vector<Moment> moments;
  moments.reserve(stretches_.size());
  for (const Stretch& stretch : stretches_) {
    const Seconds start = width_ * moments.size();
    const Seconds length = std::min<Seconds>(width_, end - start_ - start);
    moments.push_back({start.count(), length.count(), stretch.latency.times(), stretch.completed,
                       stretch.errors, stretch.in_flight});
  }
  return moments;
}

History::Stretch& History::at(TimePoint time) {
  while (time - start_ >= width_ * most_moments) join_pairs();
  const auto index = static_cast<std::size_t>((time - start_) / width_);
  if (index >= stretches_.size()) stretches_.resize(index + 1);
  return stretches_[index];
}

void History::join_pairs() {
  std::vector<Stretch> joined((stretches_.size() + 1) / 2);
  for (std::size_t i = 0; i < stretches_.size(); ++i) {
    Stretch& both = joined[i / 2];
    both.latency.add(stretches_[i].latency);
    both.completed += stretches_[i].completed;
    both.errors += stretches_[i].errors;
    both.in_flight = std::max(both.in_flight, stretches_[i].in_flight);
  }
  stretches_ = std::move(joined);
  width_ *= 2;
}

}  // namespace troupe::load
