#include <algorithm>

#include "server/base64.hpp"
#include "server/http/message.hpp"
#include "server/http/syntax.hpp"
#include "server/json_fields.hpp"
#include "server/realtime/session.hpp"
#include "server/speech_order.hpp"
#include "tests/fuzz/fuzz.hpp"
#include "troupe/error.hpp"

// What callers send as JSON: an order to speak, a Realtime session's settings, and sound in Base64.
namespace troupe::fuzz {
namespace {

using namespace server;

/// False if `read` refuses its input.
bool is_accepted(const auto& read) try {
  read();
  return true;
} catch (const HttpError& error) {
  require(error.status >= 400 && error.status < 500, "a bad request is the caller's fault");
  return false;
} catch (const Error& error) {
  require(error.code() == ErrorCode::invalid_input, "a bad request is the caller's fault");
  return false;
}

void check_speech_order(std::string_view body) {
  SpeechOrder order;
  if (!is_accepted([&] { order = read_speech_order(body); })) return;
  const SynthesisOptions& options = order.synthesis.options;
  require(!order.synthesis.text.empty(), "there is a text to speak");
  require(options.speed >= SynthesisOptions::slowest && options.speed <= SynthesisOptions::fastest,
          "a speed is in its range");
  require(static_cast<std::size_t>(options.format) < sound_format_names.size(),
          "a format is a known one");
  for (const auto& noise : {options.noise_scale, options.duration_noise_scale}) {
    require(!noise || (*noise >= 0 && *noise <= SynthesisOptions::most_noise),
            "a noise scale is in its range");
  }
}

/// Each line is the `session` of one update.
void check_session(std::string_view lines) {
  RealtimeSession session;
  while (!lines.empty()) {
    RealtimeSession changed = session;
    if (is_accepted([&] { changed.update(object_in(take_line(lines))); })) session = changed;
  }
  for (const bool is_beta : {false, true}) {
    const std::string told = session.to_json("id", is_beta).text();
    RealtimeSession copy;
    require(is_accepted([&] { copy.update(object_in(told)); }),
            "a client may send back the settings that it was told");
    require(copy.to_json("id", is_beta).text() == told, "settings are read as they were told");
  }
}

void check_base64(std::string_view text) {
  require(bytes_of_base64(base64_of(text)) == text, "bytes come back as they were");
  const std::optional<std::string> bytes = bytes_of_base64(text);
  if (!bytes) return;
  // The last digit before the padding has bits to spare, which may be anything.
  const std::string usual = base64_of(*bytes);
  const std::size_t padding = std::ranges::count(usual, '=');
  const std::size_t exact = usual.size() - (padding > 0 ? padding + 1 : 0);
  require(text.size() == usual.size() && text.starts_with(usual.substr(0, exact)) &&
              std::ranges::count(text, '=') == std::ranges::count(usual, '='),
          "only Base64 is taken for it");
}

}  // namespace

void try_input(std::string_view input) {
  try_named_parser(
      input,
      {{"speech", check_speech_order}, {"session", check_session}, {"base64", check_base64}});
}

}  // namespace troupe::fuzz
