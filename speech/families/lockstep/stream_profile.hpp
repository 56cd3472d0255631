#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "audio/live/window_plan.hpp"

namespace troupe::speech {

/// How one stream is put to Audio8 ASR Infinite: its prompt and its windows. It cannot change.
class StreamProfile {
 public:
  static constexpr int begin_id = 151644;
  static constexpr int streaming_pad_id = 151665;
  static constexpr int chinese_id = 151667;
  static constexpr int english_id = 151668;

  struct Settings {
    std::string startup = "realtime18";  ///< Or "hf", whose prompt also covers the delay.
    int delay_tokens = 3;                ///< 1 to 30.
    int language_id = english_id;
    int gear = 4;  ///< Encoder frames for each token; no other is supported.
  };

  /// Throws an `Error` that names a wrong setting.
  explicit StreamProfile(Settings settings);

  const Settings& settings() const { return settings_; }
  audio::WindowPlan windows() const;
  std::vector<int> prompt() const;
  /// The name of the rule that says how many windows follow the end of the input.
  std::string_view eof_policy() const;

 private:
  bool is_hf() const { return settings_.startup == "hf"; }

  Settings settings_;
};

}  // namespace troupe::speech
