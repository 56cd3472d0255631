#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "audio/file/decoder.hpp"
#include "troupe/error.hpp"

namespace troupe::audio {

/// Decodes files that were joined end to end, as by `cat`, each as if it stood alone. Mostly
/// there is one.
class JoinedDecoder {
 public:
  static constexpr int max_parts = 10'000;
  static constexpr std::size_t max_warnings = 10;

  /// `place` is a path, a descriptor or bytes.
  JoinedDecoder(const auto& place, std::optional<int> only_channel, int output_rate)
      : input_(place), only_channel_(only_channel), output_rate_(output_rate) {
    silence_ffmpeg();
  }

  /// Appends the next samples, which may be none. Returns false after the last. Throws `Error` if
  /// damage leaves no sound at all.
  bool decode(std::vector<float>& samples);

  /// The most that any part has had so far.
  int channels() const { return channels_; }
  std::optional<double> expected_seconds() const { return expected_seconds_; }
  /// Complete once `decode` has returned false.
  std::vector<std::string> warnings() const;

 private:
  struct Warning {
    int part = 0;
    double start = 0;
    std::string text;
  };

  /// Null at the end of the input.
  const AVInputFormat* find_part();
  void decode_part(const AVInputFormat* to_open, std::vector<float>& samples);
  void estimate_length();
  void skip_part(const Error& error);
  void warn(std::string text);

  ByteInput input_;
  std::optional<int> only_channel_;
  int output_rate_;
  std::unique_ptr<Decoder> decoder_;
  NextFile next_file_;
  int parts_ = 0;
  int scraps_ = 0;
  int channels_ = 1;
  // Of the parts that have ended.
  double seconds_ = 0;
  double silence_ = 0;
  std::optional<double> expected_seconds_;
  std::optional<Error> first_failure_;
  std::vector<Warning> warnings_;
  int warnings_left_out_ = 0;
  bool has_too_many_parts_ = false;
};

}  // namespace troupe::audio
