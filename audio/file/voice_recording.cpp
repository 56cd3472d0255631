#include "troupe/voice_recording.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "audio/file/joined_decoder.hpp"

namespace troupe {
namespace {

constexpr std::size_t longest_recording =
    std::size_t{longest_recording_seconds} * recording_sample_rate;
/// Sound is measured in blocks of 20 ms.
constexpr std::size_t blocks_per_second = 50;
constexpr std::size_t block_samples = recording_sample_rate / blocks_per_second;
/// A block below -60 dB of full scale is silent.
constexpr double faintest_power = 1e-6;
/// Of the silence at the start, this much is kept, and this much is read in the hope of sound.
constexpr std::size_t longest_lead = recording_sample_rate;
constexpr std::size_t longest_search = 10 * longest_recording;

/// An offset is no sound, so the mean is taken out.
bool has_sound(std::span<const float> block) {
  const double mean = std::accumulate(block.begin(), block.end(), 0.0) / block_samples;
  const double power =
      std::inner_product(block.begin(), block.end(), block.begin(), 0.0) / block_samples;
  return power - mean * mean > faintest_power;
}

std::vector<float> recording_at(const auto& place) {
  audio::JoinedDecoder decoder(place, std::nullopt, recording_sample_rate);
  std::vector<float> samples;
  std::size_t lead = 0;
  const auto start = [&] { return lead - std::min(lead, longest_lead); };
  for (bool goes_on = true;
       goes_on && lead < longest_search && samples.size() < start() + longest_recording;) {
    goes_on = decoder.decode(samples);
    while (lead + block_samples <= samples.size() &&
           !has_sound(std::span(samples).subspan(lead, block_samples)))
      lead += block_samples;
  }
  const auto rest = std::span(samples).subspan(start());
  std::vector<float> recording(std::min(rest.size(), longest_recording));
  // Resampling can overshoot.
  for (std::size_t i = 0; i < recording.size(); ++i)
    recording[i] = std::clamp(rest[i], -1.0F, 1.0F);
  require_clonable(recording);
  return recording;
}

}  // namespace

std::vector<float> read_voice_recording(const std::filesystem::path& file) try {
  return recording_at(file);
} catch (const Error& error) {
  throw Error(error.code(), file.string() + ": " + error.what());
}

std::vector<float> read_voice_recording(int descriptor) { return recording_at(descriptor); }

void require_clonable(std::span<const float> recording) {
  const auto refuse = [](const std::string& why) {
    throw Error(ErrorCode::invalid_input, "the recording " + why);
  };
  if (recording.size() > longest_recording)
    refuse("is longer than " + audio::in_seconds(longest_recording_seconds));
  if (!std::ranges::all_of(recording, [](float sample) { return std::abs(sample) <= 1; }))
    refuse("has samples that are not from -1 to 1");
  std::size_t sounding = 0;
  for (; recording.size() >= block_samples; recording = recording.subspan(block_samples))
    sounding += has_sound(recording.first(block_samples)) ? 1 : 0;
  if (sounding == 0) refuse("is silent");
  if (sounding < blocks_per_second) {
    // Rounded down, so that it never says 1.0 s.
    const double seconds =
        std::floor(10.0 * static_cast<double>(sounding) / blocks_per_second) / 10;
    refuse("is too short: it has " + audio::in_seconds(seconds) +
           " of sound, and cloning needs at least 1 s");
  }
}

}  // namespace troupe
