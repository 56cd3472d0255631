#include "troupe/load.hpp"

#include <boost/test/unit_test.hpp>
#include <set>

#include "loadgen/arrivals.hpp"
#include "loadgen/ledger.hpp"
#include "loadgen/reply.hpp"
#include "loadgen/search.hpp"
#include "tests/support/errors.hpp"

namespace troupe::load {
namespace {

std::vector<double> due_times(const Phase& phase, std::uint64_t seed = 0) {
  Random random(seed, Random::Use::arrivals);
  Arrivals arrivals(phase, random);
  std::vector<double> times;
  for (auto due = arrivals.next(); due; due = arrivals.next()) {
    times.push_back(due->count());
    arrivals.pop();
  }
  return times;
}

BOOST_AUTO_TEST_CASE(percentiles_are_at_most_one_percent_high_and_never_low) {
  Random random(1, Random::Use::mix);
  Histogram histogram;
  std::vector<double> exact(10'000);
  for (double& ms : exact) {
    const Seconds time(std::exp(12 * random.share() - 9));
    histogram.add(time);
    ms = 1000 * time.count();
  }
  std::ranges::sort(exact);
  const Times times = histogram.times();
  for (const auto& [found, rank] : {std::pair(times.p50, 5000), std::pair(times.p95, 9500),
                                    std::pair(times.p99, 9900), std::pair(times.max, 10'000)}) {
    BOOST_TEST(found >= exact[rank - 1]);
    BOOST_TEST(found <= exact[rank - 1] * 1.01);
  }
}

BOOST_AUTO_TEST_CASE(bursts_come_on_top_of_an_even_rate) {
  const Phase phase{
      .rate = 2, .even = true, .burst = 2, .burst_every = Seconds(1.25), .duration = Seconds(2)};
  BOOST_TEST(due_times(phase) == (std::vector<double>{0, 0, 0, 0.5, 1, 1.25, 1.25, 1.5}));
  BOOST_TEST(due_times({.burst = 3}) == (std::vector<double>{0, 0, 0}));
}

BOOST_AUTO_TEST_CASE(a_ramp_sends_the_area_under_its_line) {
  for (const auto& [from, to] : {std::pair(0, 100), std::pair(100, 0), std::pair(20, 80)}) {
    const auto times =
        due_times({.rate = 1.0 * from, .even = true, .ramp_to = to, .duration = Seconds(10)});
    const auto first_half = std::ranges::lower_bound(times, 5) - times.begin();
    BOOST_TEST(times.size() == 500);
    BOOST_TEST(first_half == 5 * (3 * from + to) / 4);
  }
}

BOOST_AUTO_TEST_CASE(random_gaps_are_exponential_and_follow_the_seed) {
  const Phase phase{.rate = 100, .duration = Seconds(100)};
  const auto times = due_times(phase, 7);
  double long_gaps = 0;
  for (std::size_t i = 1; i < times.size(); ++i) long_gaps += times[i] - times[i - 1] > 0.01;
  BOOST_TEST(std::abs(std::ssize(times) - 10'000) < 400);
  BOOST_TEST(std::abs(long_gaps / times.size() - std::exp(-1)) < 0.02);
  BOOST_TEST((times == due_times(phase, 7)));
  BOOST_TEST((times != due_times(phase, 8)));
}

BOOST_AUTO_TEST_CASE(a_mix_keeps_its_shares_and_deals_every_clip_before_any_again) {
  const std::vector<Traffic> mix{
      {.weight = 3, .clips = std::vector<Clip>(5), .cancels = 0.2, .hang_ups = 0.1},
      {.weight = 1, .clips = std::vector<Clip>(1)}};
  Dealer dealer(mix, 1);
  std::vector<const Clip*> dealt;
  std::map<Pick::Exit, int> exits;
  for (int i = 0; i < 10'000; ++i) {
    const Pick pick = dealer.next();
    if (pick.traffic == 0) dealt.push_back(pick.clip);
    ++exits[pick.exit];
  }
  BOOST_TEST(std::abs(std::ssize(dealt) - 7500) < 200);
  BOOST_TEST(std::abs(exits[Pick::Exit::cancel] - 1500) < 150);
  BOOST_TEST(std::abs(exits[Pick::Exit::hang_up] - 750) < 100);
  for (auto deck = dealt.begin(); dealt.end() - deck >= 5; deck += 5)
    BOOST_REQUIRE(std::set(deck, deck + 5).size() == 5);
}

double highest_found(Search search, double capacity) {
  for (auto load = search.next(); load; load = search.next()) search.record(*load <= capacity);
  return search.highest().value_or(0);
}

BOOST_AUTO_TEST_CASE(a_search_comes_within_its_precision_from_either_side) {
  for (const double capacity : {1.0, 2.0, 7.0, 19.0, 33.0, 5000.0}) {
    for (const double start : {1.0, 8.0, 60.0}) {
      for (const bool whole : {true, false}) {
        const double found = highest_found({start, 1e5, whole}, capacity);
        BOOST_TEST(found <= capacity);
        BOOST_TEST(found >= capacity / (1 + Search::precision));
      }
    }
  }
  BOOST_TEST(highest_found({8, 100, true}, 1e9) == 100);
  BOOST_TEST(highest_found({8, 100, true}, 0) == 0);
  BOOST_TEST(highest_found({8, 100, false}, 0) == 0);
}

BOOST_AUTO_TEST_CASE(word_errors_ignore_case_and_punctuation) {
  const auto score = [](const char* reference, const char* heard) {
    const auto [words, errors] = count_word_errors(reference, heard);
    return std::vector{words, errors};
  };
  using Score = std::vector<std::int64_t>;
  BOOST_TEST(score("It's well-known, ÉMILE!", " it’s well known émile") == (Score{4, 0}));
  BOOST_TEST(score("a b c d e", "a x c e f") == (Score{5, 3}));
  BOOST_TEST(score("a b", "") == (Score{2, 2}));
  BOOST_TEST(score("今天很好。", "今天不好") == (Score{4, 1}));
}

BOOST_AUTO_TEST_CASE(a_long_run_keeps_few_moments_and_few_texts_and_loses_no_count) {
  const Traffic traffic;
  const Clip clip{.text = "0"};
  History history{TimePoint()};
  Texts texts;
  Tally tally;
  std::set<Heard*> kept;
  TimePoint now;
  for (int i = 0; i < 10'000; ++i) {
    const Outcome outcome{.ended = now + std::chrono::seconds(9)};
    const Entry entry{outcome, clip, now, true,
                      &texts.note({0, &traffic, &clip}, std::to_string(i))};
    history.add(entry);
    tally.add(entry);
    kept.insert(entry.heard);
    now = outcome.ended;
  }
  const auto moments = history.moments(now);
  std::int64_t completed = 0;
  for (const Moment& moment : moments) completed += moment.completed;
  BOOST_TEST(completed == 10'000);
  BOOST_TEST(moments.size() <= History::most_moments);
  BOOST_TEST(moments.back().start + moments.back().seconds == 90'000);
  BOOST_TEST(kept.size() == Texts::most_kept + 1);
  BOOST_TEST(tally.summary("", {}).changed_texts == 9999);
}

BOOST_AUTO_TEST_CASE(a_stream_reads_the_same_however_it_is_split) {
  const std::string_view body =
      ": waiting\r\n\r\n"
      "data: {\"type\":\"transcript.text.delta\",\"delta\":\"\"}\n\n"
      "data:{\"type\":\"transcript.text.delta\",\"delta\":\"a\"}\r\n\r\n"
      "data: {\"type\":\"transcript.text.done\",\ndata: \"text\":\"a\"}\n\n"
      "data: [DONE]\n\n";
  const std::size_t first_text_at = body.find("\r\ndata: {\"type\":\"transcript.text.done") + 1;
  for (std::size_t size = 1; size <= body.size(); ++size) {
    ReplyReader reader;
    for (const char* line : {"HTTP/1.1 102 Processing\r\n", "HTTP/1.1 200 OK\r\n",
                             "Content-Type: text/event-stream; charset=utf-8\r\n"})
      reader.take_header(line);
    for (std::size_t at = 0; at < body.size(); at += size)
      reader.take_body(body.substr(at, size), TimePoint(Milliseconds(at / size)));
    reader.take_header("server-timing: queue;dur=1.5, cache;desc=hit,total;desc=\"x\";dur=9\r\n");
    const Outcome outcome = reader.finish("", {});
    BOOST_TEST(outcome.endings == 1);
    BOOST_TEST(outcome.text.value_or("") == "a");
    BOOST_TEST((outcome.first_text == TimePoint(Milliseconds(first_text_at / size))));
    BOOST_TEST((outcome.stage_ms == Figures{{"queue", 1.5}, {"total", 9}}));
  }
}

/// Gives the language back, unless the model's name is "mute": that one never ends.
struct Parrot : Adapter {
  struct Batch : ContinuousBatch {
    void step(Tasks members) override {
      for (Task* task : members) {
        if (task->request().model == "mute") continue;
        task->emit(task->request().payload);
        task->finish("stop");
      }
    }
  };

  struct Bird : Model {
    std::unique_ptr<ContinuousBatch> open_batch(const Request& /*first*/) override {
      return std::make_unique<Batch>();
    }
  };

  Plan plan(Request& /*request*/) override { return {Way::continuous}; }
  std::shared_ptr<Model> load(const Replica& /*replica*/) override {
    return std::make_shared<Bird>();
  }
};

Embedded parrot() {
  Embedded target{.runtime = std::make_shared<Runtime>()};
  target.runtime->add_adapter("parrot", std::make_shared<Parrot>());
  target.make_request = [](const Clip& /*clip*/, const std::string& language) {
    return Request{.kind = "parrot", .payload = language};
  };
  target.text_of = [](const Payload& data) { return std::any_cast<std::string>(data); };
  return target;
}

BOOST_AUTO_TEST_CASE(a_host_loads_its_own_adapter) {
  const Scenario scenario{.mix = {{.clips = {{.text = "en de", .language = "en", .seconds = 2}}}},
                          .phases = {{.clients = 8, .requests = 100}}};
  const Report report = run(scenario, parrot());
  BOOST_TEST(report.total.completed == 100);
  BOOST_TEST(report.total.audio_seconds == 200);
  BOOST_TEST(report.total.word_errors == 100);
  BOOST_TEST(report.faults().empty());
  BOOST_TEST(test::fails_with(ErrorCode::invalid_input, {"duration"}, [&] {
    run({.mix = scenario.mix, .phases = {{.clients = 1}}}, parrot());
  }));
}

BOOST_AUTO_TEST_CASE(a_request_that_never_ends_is_given_up_or_is_a_fault) {
  const Traffic mute{.clips = {{}}, .model = "mute", .give_up_within = Seconds(0.01)};
  Scenario scenario{.mix = {mute}, .phases = {{.burst = 20}}};
  scenario.mix[0].cancels = scenario.mix[0].hang_ups = 0.5;
  const Summary given_up = run(scenario, parrot()).total;
  BOOST_TEST(given_up.cancelled > 0);
  BOOST_TEST(given_up.hung_up > 0);
  BOOST_TEST(given_up.cancelled + given_up.hung_up == 20);

  scenario.mix = {mute};
  scenario.timeout = Seconds(0.05);
  const Report report = run(scenario, parrot());
  BOOST_TEST(report.no_ending == 20);
  BOOST_TEST(report.faults().at(0) == "20 requests had no ending");
}

}  // namespace
}  // namespace troupe::load
