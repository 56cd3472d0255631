#include "audio/mel_filters.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "troupe/audio_source.hpp"

namespace troupe::audio {
namespace {

// Slaney's scale is linear up to 1 kHz, which is 15 mel, and logarithmic above.
const double log_step = std::log(6.4) / 27;

double hertz_of(double mel) {
  return mel < 15 ? mel * 1000 / 15 : 1000 * std::exp((mel - 15) * log_step);
}

double slaney_weight(int bin, int bins, double hertz) {
  const double spacing = (15 + std::log(speech_sample_rate / 2000.0) / log_step) / (bins + 1);
  const double low = hertz_of(bin * spacing);
  const double peak = hertz_of((bin + 1) * spacing);
  const double high = hertz_of((bin + 2) * spacing);
  return std::min((hertz - low) / (peak - low), (high - hertz) / (high - peak)) * 2 / (high - low);
}

double kaldi_weight(int bin, int bins, double hertz) {
  const auto mel_of = [](double frequency) { return std::log1p(frequency / 700); };
  const double spacing = (mel_of(speech_sample_rate / 2.0) - mel_of(20)) / (bins + 1);
  return 1 - std::abs((mel_of(hertz) - mel_of(20)) / spacing - (bin + 1));
}

}  // namespace

MelFilters::MelFilters(int bins, int transform_size, Scale scale) : filters_(bins) {
  const auto weight_of = scale == Scale::slaney ? slaney_weight : kaldi_weight;
  for (int bin = 0; bin < bins; ++bin) {
    Filter& filter = filters_[bin];
    for (int i = 0; i <= transform_size / 2; ++i) {
      const double weight =
          weight_of(bin, bins, static_cast<double>(i) * speech_sample_rate / transform_size);
      if (weight <= 0 && !filter.weights.empty()) break;
      if (weight <= 0) continue;
      if (filter.weights.empty()) filter.first = i;
      filter.weights.push_back(static_cast<float>(weight));
    }
  }
}

void MelFilters::add_row(std::span<const float> power, std::vector<float>& mel) const {
  for (const auto& [first, weights] : filters_)
    mel.push_back(std::inner_product(weights.begin(), weights.end(), &power[first], 0.0F));
}

}  // namespace troupe::audio
