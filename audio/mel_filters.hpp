#pragma once

#include <span>
#include <vector>

namespace troupe::audio {

/// Samples from one mel frame to the next.
inline constexpr int mel_hop = 160;

/// Sums a power spectrum into bins on a mel scale. Any thread may use it.
class MelFilters {
 public:
  enum class Scale {
    slaney,  ///< From 0 Hz, with triangles of equal area.
    kaldi,   ///< From 20 Hz, with triangles of equal height that are straight in mel.
  };

  MelFilters(int bins, int transform_size, Scale scale = Scale::slaney);

  std::size_t bins() const { return filters_.size(); }
  void add_row(std::span<const float> power, std::vector<float>& mel) const;

 private:
  /// A triangle over some neighbouring frequencies.
  struct Filter {
    int first = 0;
    std::vector<float> weights;
  };

  std::vector<Filter> filters_;
};

}  // namespace troupe::audio
