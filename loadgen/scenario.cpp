#include "loadgen/scenario.hpp"

#include <curl/curl.h>

#include <algorithm>
#include <charconv>

#include "loadgen/objectives.hpp"
#include "loadgen/strings.hpp"
#include "loadgen/texts.hpp"

namespace troupe::load {
namespace {

constexpr Seconds longest_time = std::chrono::days(30);
constexpr double lowest_rate = 0.001;
constexpr std::size_t most_phases = 1000;
constexpr std::size_t largest_mix = 100;

void require(bool holds, const std::string& otherwise) {
  if (!holds) throw Error(ErrorCode::invalid_input, otherwise);
}

void require_within(const std::string& name, double value, double least, double most) {
  require(value >= least && value <= most, name + " is " + figure(value) + ", but must be from " +
                                               figure(least) + " to " + figure(most));
}

void check_search(const Scenario& scenario) {
  const Phase& last = scenario.phases.back();
  require(!last.warm_up && !last.ramp_to && last.clients + last.rate > 0,
          "a search starts from the last phase, which needs clients or a rate, and no ramp");
  bool has_objective = !scenario.objectives.empty();
  for (const Traffic& traffic : scenario.mix) has_objective |= !traffic.objectives.empty();
  require(has_objective, "a search needs an objective, such as p95");
}

/// The number at the start, and what follows it.
std::optional<std::pair<double, std::string_view>> split_number(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || !std::isfinite(number)) return std::nullopt;
  text.remove_prefix(end - text.data());
  if (text.starts_with(' ')) text.remove_prefix(1);
  return std::pair(number, text);
}

/// `units` has what each name multiplies by.
double parse(std::string_view text, const std::map<std::string_view, double>& units,
             const std::string& wanted) {
  if (const auto parts = split_number(text)) {
    const auto [number, unit] = *parts;
    if (units.contains(unit)) return number * units.at(unit);
    if (number == 0 && unit.empty()) return 0;
  }
  throw Error(ErrorCode::invalid_input, in_quotes(text) + " is not " + wanted);
}

}  // namespace

void check_time(const std::string& name, std::optional<Seconds> time) {
  require(!time || (*time >= Milliseconds(1) && *time <= longest_time),
          name + " must be from 1 ms to 30 days");
}

void check(const Phase& phase) {
  const bool is_open = phase.rate != 0 || phase.burst != 0;
  require(phase.clients == 0 || !is_open,
          "clients make a closed loop, and a rate or a burst an open one; give one or the other");
  require(phase.clients != 0 || is_open || phase.ramp_to > 0.0, "give clients, a rate or a burst");
  require_within("clients", phase.clients, 0, Scenario::most_in_flight);
  require_within("burst", phase.burst, 0, Scenario::most_in_flight);
  if (phase.rate != 0) require_within("rate", phase.rate, lowest_rate, Scenario::highest_rate);
  check_time("duration", phase.duration);
  check_time("the time between bursts", phase.burst_every);
  require(!phase.burst_every || phase.burst > 0, "a time between bursts needs a burst");
  require(phase.requests.value_or(1) > 0, "requests must be at least 1");
  const bool is_one_burst = phase.burst > 0 && phase.rate == 0 && !phase.burst_every;
  require(phase.duration || phase.requests || is_one_burst,
          "give a duration or a number of requests, so that the phase ends");
  if (!phase.ramp_to) return;
  require(phase.duration.has_value(), "a ramp needs a duration");
  require_within("the end of the ramp", *phase.ramp_to, 0,
                 phase.clients > 0 ? Scenario::most_in_flight : Scenario::highest_rate);
}

void check(const Traffic& traffic) {
  require_within("weight", traffic.weight, 0.001, 1e6);
  require_within("priority", traffic.priority, -Request::highest_priority,
                 Request::highest_priority);
  require(traffic.cancels >= 0 && traffic.hang_ups >= 0 &&
              traffic.cancels + traffic.hang_ups <= 1 + 1e-9,
          "cancels and hang_ups together must be from 0% to 100%");
  require(traffic.speak || !traffic.listen, "only what is spoken can be listened to");
  require(!traffic.speak || !traffic.live, "a text to speak is not a live stream");
  check_time("deadline", traffic.deadline);
  check_time("give_up_within", traffic.give_up_within);
  for (const Clip& clip : traffic.clips)
    require_within("a clip's length in seconds", clip.seconds, 0, longest_time.count());
  for (const Objective& objective : traffic.objectives) check(objective);
}

void check(const Script& script) {
  require_within("join, in seconds,", script.join.count(), 0, 60);
  require_within("step, in seconds,", script.step.count(), 0, 60);
  require_within("per_member, in seconds,", script.per_member.count(), 0, 60);
  require_within("steps", script.steps, 1, 1e6);
  require_within("steps_per_second", script.steps_per_second, 0, 1000);
  require_within("failures, in percent,", 100 * script.failures, 0, 100);
  require_within("max_batch", script.max_batch, 1, 4096);
}

void check(const Scenario& scenario) {
  require_within("the number of phases", scenario.phases.size(), 1, most_phases);
  require_within("the number of entries in the mix", scenario.mix.size(), 1, largest_mix);
  check_time("timeout", scenario.timeout);
  bool measures = false;
  for (const Phase& phase : scenario.phases) {
    check(phase);
    measures |= !phase.warm_up;
  }
  require(measures, "every phase is a warm-up, so nothing would be measured");
  for (const Traffic& traffic : scenario.mix) {
    check(traffic);
    require(!traffic.clips.empty(), in_quotes(traffic.name) + " in the mix has no recordings");
    require(!traffic.speak || std::ranges::count(traffic.clips, "", &Clip::text) == 0,
            in_quotes(traffic.name) + " in the mix is to be spoken, but has a clip with no text");
  }
  for (const Objective& objective : scenario.objectives) check(objective);
  if (scenario.search) check_search(scenario);
}

void check(const Server& server) {
  base_url(server.url);
  require(std::ranges::all_of(server.api_key, [](char c) { return c >= ' ' && c <= '~'; }),
          "the API key must be printable ASCII, on one line");
}

UrlParts parts_of_url(const std::string& url) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(curl_url(), curl_url_cleanup);
  if (curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), CURLU_PATH_AS_IS) != CURLUE_OK)
    return {};
  const auto part = [&](CURLUPart which) {
    char* text = nullptr;
    curl_url_get(parsed.get(), which, &text, CURLU_DEFAULT_PORT);
    const std::unique_ptr<char, decltype(&curl_free)> owner(text, curl_free);
    return std::string(text != nullptr ? text : "");
  };
  return {part(CURLUPART_HOST), part(CURLUPART_PORT), part(CURLUPART_PATH)};
}

std::string base_url(std::string url) {
  constexpr std::string_view route = "/audio/transcriptions";
  if (url.find("://") == std::string::npos) url.insert(0, "http://");
  require(url.starts_with("http://") || url.starts_with("https://"),
          "the URL must start with http:// or https://");
  require(url.find_first_of("@?#") == std::string::npos,
          "the URL must have no user, password or query; give a key as the API key");
  require(!parts_of_url(url).host.empty(),
          "the URL is malformed; it should be like http://127.0.0.1:8000");
  while (url.ends_with('/')) url.pop_back();
  if (url.ends_with(route)) return url.substr(0, url.size() - route.size());
  return parts_of_url(url).path == "/" ? url + "/v1" : url;
}

std::string describe_load(const Phase& phase) {
  const double from = phase.clients + phase.rate;
  std::string text = phase.ramp_to ? figure(from) + " to " : "";
  const double to = phase.ramp_to.value_or(from);
  if (phase.clients > 0) return text + counted(to, "client");
  if (from + to > 0) text += figure(to) + " a second";
  if (phase.burst == 0) return text;
  return text + (text.empty() ? "" : ", ") + (phase.burst_every ? "bursts of " : "a burst of ") +
         figure(phase.burst);
}

double parse_number(std::string_view text) {
  return parse(text, {{"", 1}}, "a number such as 2 or 0.5");
}

double parse_share(std::string_view text) {
  return parse(text, {{"%", 0.01}}, "a percentage such as 5% or 0.5%");
}

Seconds parse_time(std::string_view text) {
  return Seconds(parse(text, {{"ms", 0.001}, {"s", 1}, {"min", 60}, {"h", 3600}},
                       "a time in ms, s, min or h, such as 1.5s"));
}

}  // namespace troupe::load
