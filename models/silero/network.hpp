#pragma once

#include <array>
#include <span>
#include <vector>

#include "models/layers/lstm.hpp"

// Silero's speech detector, versions 5 and 6, at 16 kHz. Four convolutions make one vector of a
// frame's spectra, and an LSTM carries what it has heard from one frame to the next.
namespace troupe::silero {

inline constexpr int spectra_in_a_frame = 4;
inline constexpr int bins = 129;
inline constexpr int width = 128;

struct Stream {
  int frames() const { return static_cast<int>(spectra.size()) / (spectra_in_a_frame * bins); }

  std::vector<float> spectra;        ///< The magnitudes of the frames that wait.
  std::vector<float> probabilities;  ///< That a frame holds speech.
  std::array<float, width> hidden{};
  std::array<float, width> cells{};
};

class Network {
 public:
  /// The loader's backend must outlive it.
  explicit Network(const layers::Loader& loader);

  /// Takes the frames that wait in each stream, and appends a probability for each of them.
  void run(std::vector<Stream*> streams) const;

 private:
  compute::Tensor encode(std::span<const float> spectra) const;
  void decode(const compute::Tensor& frames, std::span<Stream* const> streams) const;

  compute::Backend& backend_;
  std::vector<compute::Weights> convolutions_;
  layers::Lstm lstm_;
  compute::Weights output_;
};

}  // namespace troupe::silero
