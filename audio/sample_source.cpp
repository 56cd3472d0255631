#include <algorithm>
#include <cmath>

#include "troupe/audio_source.hpp"
#include "troupe/error.hpp"

namespace troupe {
namespace {

class SampleSource final : public AudioSource {
 public:
  explicit SampleSource(std::vector<float> samples) : samples_(std::move(samples)) {}

  std::size_t read(std::span<float> samples) override {
    const std::size_t count = std::min(samples.size(), samples_.size() - position_);
    std::ranges::copy(std::span(samples_).subspan(position_, count), samples.begin());
    position_ += count;
    return count;
  }

  std::optional<double> expected_seconds() const override {
    return static_cast<double>(samples_.size()) / speech_sample_rate;
  }

 private:
  std::vector<float> samples_;
  std::size_t position_ = 0;
};

}  // namespace

std::shared_ptr<AudioSource> audio_from_samples(std::vector<float> samples) {
  // Far beyond full scale, their powers would overflow.
  const auto wrong = std::ranges::find_if_not(samples, [](float x) { return std::abs(x) < 1e6F; });
  if (wrong != samples.end()) {
    throw Error(ErrorCode::invalid_input, "sample " + std::to_string(wrong - samples.begin()) +
                                              " is " + std::to_string(*wrong) +
                                              ", but full scale is 1");
  }
  return std::make_shared<SampleSource>(std::move(samples));
}

}  // namespace troupe
