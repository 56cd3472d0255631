#include "speech/families/pocket/voice_order.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "base/digest/digest.hpp"
#include "troupe/voice_recording.hpp"

namespace troupe::speech {
namespace {

constexpr std::string_view stored_mark = "stored ";
constexpr std::size_t level_samples = recording_sample_rate / 50;
constexpr std::size_t pause_samples = 4 * level_samples;
/// What lies this far below the loudest part is a pause.
constexpr double pause_decibels = 35;

/// After a prompt that stops in a word, the model goes on with that word. After a long silence, it
/// starts late.
std::vector<float> ending_on_pause(std::span<const float> recording) {
  std::vector<double> energies;
  for (auto rest = recording; rest.size() >= level_samples; rest = rest.subspan(level_samples))
    energies.push_back(
        std::inner_product(rest.begin(), rest.begin() + level_samples, rest.begin(), 0.0));
  const double quiet = std::ranges::max(energies) * std::pow(10, -pause_decibels / 10);
  while (energies.back() < quiet) energies.pop_back();
  const auto sound = recording.first(energies.size() * level_samples);
  std::vector<float> samples(sound.begin(), sound.end());
  for (std::size_t i = 0; i < level_samples; ++i)
    samples[samples.size() - 1 - i] *= static_cast<float>(i) / (level_samples - 1);
  samples.resize(samples.size() + pause_samples);
  return samples;
}

}  // namespace

std::string order_stored_voice(const std::string& name) {
  std::string line = std::string(stored_mark) + name;
  std::ranges::replace(line, '\n', ' ');
  return line + '\n';
}

std::string order_cloned_voice(std::span<const float> recording) {
  const std::vector<float> samples = ending_on_pause(recording);
  const std::string_view bytes(reinterpret_cast<const char*>(samples.data()),
                               std::span(samples).size_bytes());
  return ("cloned " + Digest().add(bytes).hex() + '\n').append(bytes);
}

VoiceOrder::VoiceOrder(std::string_view bytes)
    : key_(bytes.substr(0, bytes.find('\n'))), samples_(bytes.substr(key_.size() + 1)) {}

std::string VoiceOrder::stored_name() const { return std::string(key_.substr(stored_mark.size())); }

int VoiceOrder::frames(int samples_per_frame) const {
  return static_cast<int>((samples_.size() / sizeof(float) + samples_per_frame - 1) /
                          samples_per_frame);
}

std::vector<float> VoiceOrder::samples(std::size_t first, std::size_t count) const {
  const std::string_view bytes = samples_.substr(first * sizeof(float), count * sizeof(float));
  std::vector<float> values(count);
  std::memcpy(values.data(), bytes.data(), bytes.size());
  return values;
}

}  // namespace troupe::speech
