#include "speech/families/lockstep/stream_profile.hpp"

#include "troupe/error.hpp"

namespace troupe::speech {

StreamProfile::StreamProfile(Settings settings) : settings_(std::move(settings)) {
  const auto require = [](bool holds, const char* rule) {
    if (!holds) throw Error(ErrorCode::invalid_input, rule);
  };
  require(is_hf() || settings_.startup == "realtime18", "startup must be realtime18 or hf");
  require(settings_.delay_tokens >= 1 && settings_.delay_tokens <= 30,
          "delay_tokens must be from 1 to 30");
  require(settings_.language_id == chinese_id || settings_.language_id == english_id,
          "language_id must be 151667 or 151668");
  require(settings_.gear == 4, "gear must be 4");
}

audio::WindowPlan StreamProfile::windows() const {
  const int delay = settings_.delay_tokens;
  return {.periods_before = 18,
          .prompt_length = is_hf() ? 19 + delay : 18,
          .look_back = 840,
          .periods_after = delay + (is_hf() ? 12 : 11),
          .fills_last_period = is_hf()};
}

std::vector<int> StreamProfile::prompt() const {
  std::vector<int> ids{begin_id, settings_.language_id};
  ids.resize(windows().prompt_length, streaming_pad_id);
  return ids;
}

std::string_view StreamProfile::eof_policy() const {
  return is_hf() ? "hf_diagnostic_ceil_audio_plus_11_emissions"
                 : "official_complete_centered_window_delay_plus_11_silence_tokens";
}

}  // namespace troupe::speech
