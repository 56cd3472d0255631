#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

// The voice that each `SentenceTask` carries: a line that names it, and for a cloned one the
// samples of its recording. So any replica or node can make its prompt, and needs no file of the
// caller's.
namespace troupe::speech {

/// An empty name is the model's usual voice.
std::string order_stored_voice(const std::string& name);
/// It makes the recording end as the model's prompts did in training: on a short pause.
std::string order_cloned_voice(std::span<const float> recording);

/// A view of such bytes.
class VoiceOrder {
 public:
  explicit VoiceOrder(std::string_view bytes);

  /// Equal only for orders of the same voice.
  std::string_view key() const { return key_; }
  bool is_cloned() const { return !samples_.empty(); }
  std::string stored_name() const;

  int frames(int samples_per_frame) const;
  /// Beyond the recording's end they are zeros.
  std::vector<float> samples(std::size_t first, std::size_t count) const;

 private:
  std::string_view key_;
  std::string_view samples_;
};

}  // namespace troupe::speech
