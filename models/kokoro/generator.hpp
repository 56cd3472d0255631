#pragma once

#include "models/kokoro/blocks.hpp"

namespace troupe::kokoro {

/// iSTFTNet's convolutions: two stages that upsample, add the source and refine, and then spectra.
/// They are nine tenths of the network's work, so they run a residual unit at a time.
class Generator {
 public:
  struct State {
    Tensor source;  ///< The harmonic source's spectra.
    Tensor sum;     ///< Of the stage's finished blocks. At first, the generator's input.
    Tensor input;   ///< Of the stage's blocks.
    Tensor hidden;  ///< Of the block that is under way.
  };

  Generator(const Loader& loader, int channels);

  static int steps();
  /// The values that a `State` holds for each frame, at most.
  std::size_t held_per_frame() const;
  void run_step(Backend& backend, int step, State& state, const Tensor& style) const;
  /// Once all steps have run.
  Tensor spectra(Backend& backend, const State& state) const;

 private:
  /// A styled instance norm, the snake activation and a convolution.
  struct Layer {
    Tensor apply(Backend& backend, const Tensor& input, const Tensor& style,
                 const compute::Convolution& how = {}) const;

    StyledNorm norm;
    Tensor alphas;
    Convolution convolution;
  };
  using Unit = std::array<Layer, 2>;

  struct Stage {
    Tensor bring_in(Backend& backend, const Tensor& source) const;
    Tensor upsample(Backend& backend, const Tensor& input) const;

    layers::Upsampling upsampling;
    int source_stride = 1;
    Convolution from_source;  // Its taps lie side by side in a row.
    std::vector<Unit> units;  // Those of the source's block, and then those of the other three.
  };

  static void load_block(const Loader& loader, const std::string& name, int width,
                         std::vector<Unit>& units);

  std::vector<Stage> stages_;
  Convolution last_;
};

}  // namespace troupe::kokoro
