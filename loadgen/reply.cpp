#include "loadgen/reply.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "base/parse/bounded_json.hpp"
#include "loadgen/strings.hpp"
#include "loadgen/texts.hpp"

namespace troupe::load {
namespace {

namespace json = boost::json;
using base::string_at;

constexpr int status_cancelled = 499;
constexpr std::size_t most_timings = 32;

std::optional<double> leading_number(std::string_view text) {
  double number = 0;
  const auto error = std::from_chars(text.data(), text.data() + text.size(), number).ec;
  if (error != std::errc() || !std::isfinite(number) || number < 0) return std::nullopt;
  return number;
}

/// From OpenAI's shape of an error, or else the text as it is.
std::string message_in(const std::string& text) {
  return string_at(base::parse_json(text, most_reply_values).value, "/error/message")
      .value_or(text);
}

}  // namespace

json::value ReplyReader::parse(std::string_view text) {
  base::ParsedJson parsed = base::parse_json(text, most_reply_values);
  if (parsed.fault == base::ParsedJson::Fault::too_many_values)
    excess_ = "the reply's JSON has " + parsed.cause;
  return std::move(parsed.value);
}

void ReplyReader::take_header(std::string_view line) {
  if (line.starts_with("HTTP/")) {
    take_until(line, ' ');
    const double status = leading_number(line.substr(0, 3)).value_or(0);
    status_ = status >= 200 && status < 1000 ? static_cast<int>(status) : 0;
    return;
  }
  const std::string name = lower_case(take_until(line, ':'));
  const std::string_view value = trimmed(line);
  if (name == "content-type") is_stream_ = lower_case(value).starts_with("text/event-stream");
  if (name == "retry-after") outcome_.retry_after = Seconds(leading_number(value).value_or(0));
  if (name == "server-timing") take_timings(value);
}

void ReplyReader::take_timings(std::string_view list) {
  while (!list.empty() && outcome_.stage_ms.size() < most_timings) {
    std::string_view metric = take_until(list, ',');
    const std::string_view name = trimmed(take_until(metric, ';'));
    while (!metric.empty()) {
      const std::string_view parameter = trimmed(take_until(metric, ';'));
      if (!parameter.starts_with("dur=")) continue;
      if (const auto ms = leading_number(parameter.substr(4)))
        outcome_.stage_ms[one_line(name)] = *ms;
    }
  }
}

bool ReplyReader::take_body(std::string_view bytes, TimePoint now) {
  if (expects_sound_ && status_ < 300) {
    outcome_.take_sound(seconds_of_pcm(bytes.size()), now);
    return true;
  }
  body_bytes_ += bytes.size();
  if (body_bytes_ > longest_body) excess_ = "the reply is longer than 16 MiB";
  if (!excess_.empty()) return false;
  while (is_stream_ && status_ < 300 && bytes.find('\n') != std::string_view::npos) {
    body_ += take_until(bytes, '\n');
    take_stream_line(trimmed(std::exchange(body_, {})), now);
  }
  body_ += bytes;
  return true;
}

void ReplyReader::take_stream_line(std::string_view line, TimePoint now) {
  if (line.empty() && !event_.empty()) take_event(now);
  if (line.starts_with("data:")) event_.append(trimmed(line.substr(5))).push_back('\n');
}

void ReplyReader::take_event(TimePoint now) {
  const std::string data = std::exchange(event_, {});
  const json::value event = parse(data);
  const auto type = string_at(event, "/type");
  const json::value* error = event.is_object() ? event.get_object().if_contains("error") : nullptr;
  if (error != nullptr && !error->is_null()) {
    ++outcome_.endings;
    outcome_.fail("stream_error", message_in(data));
    if (expects_cancel_) outcome_.result = Outcome::Result::cancelled;
  } else if (type == "transcript.text.done") {
    ++outcome_.endings;
    outcome_.text = string_at(event, "/text");
    if (!outcome_.text) outcome_.fail("bad_reply", "the last event has no text: " + data);
  } else if (type == "transcript.text.delta") {
    if (outcome_.endings > 0) ++outcome_.endings;
    if (!outcome_.first_text && !string_at(event, "/delta").value_or("").empty())
      outcome_.first_text = now;
  }
}

Outcome ReplyReader::finish(const std::string& broken, TimePoint now) {
  outcome_.ended = now;
  if (status_ >= 300) {
    finish_refusal();  // Also if broken: a server may close before it has read the upload.
  } else if (expects_sound_) {
    finish_sound(broken);
  } else if (is_stream_) {
    finish_stream(broken);
  } else {
    finish_plain(broken);
  }
  if (!excess_.empty()) {
    outcome_.endings = 1;
    outcome_.retry_after = {};
    outcome_.fail("bad_reply", excess_);
  }
  if (outcome_.result != Outcome::Result::failed) outcome_.retry_after = {};
  return std::move(outcome_);
}

void ReplyReader::finish_refusal() {
  outcome_.endings = 1;
  outcome_.fail(std::string("http_").append(figure(status_)), message_in(body_));
  if (status_ == status_cancelled && expects_cancel_) outcome_.result = Outcome::Result::cancelled;
  if (status_ == 429 || status_ == 503)
    outcome_.retry_after = std::max(outcome_.retry_after, rest_after_refusal);
}

void ReplyReader::finish_stream(const std::string& broken) {
  if (outcome_.endings > 1) {
    outcome_.fail("extra_ending", "the stream went on after its last event or its error");
  } else if (outcome_.endings == 0 && broken.empty()) {
    outcome_.fail("no_ending", "the stream closed with neither its last event nor an error");
  } else if (outcome_.endings == 0) {
    outcome_.fail("disconnected", broken);
  }
}

void ReplyReader::finish_sound(const std::string& broken) {
  // Once sound has begun, breaking off is the only way to end it early.
  outcome_.endings = broken.empty() || outcome_.player ? 1 : 0;
  if (!broken.empty()) {
    outcome_.retry_after = rest_after_refusal;
    outcome_.fail("disconnected", broken);
    if (expects_cancel_ && outcome_.player) outcome_.result = Outcome::Result::cancelled;
  } else if (!outcome_.player) {
    outcome_.fail("bad_reply", "the reply has no sound");
  }
}

void ReplyReader::finish_plain(const std::string& broken) {
  if (!broken.empty()) {
    outcome_.retry_after = rest_after_refusal;
    return outcome_.fail("disconnected", broken);
  }
  outcome_.endings = 1;
  outcome_.text = string_at(parse(body_), "/text");
  if (!outcome_.text) outcome_.fail("bad_reply", "the reply is not JSON with a text: " + body_);
}

}  // namespace troupe::load
