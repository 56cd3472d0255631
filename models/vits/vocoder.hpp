#pragma once

#include "models/vits/excerpts.hpp"
#include "models/vits/layers.hpp"

namespace troupe::vits {

/// HiFi-GAN's generator, run on any stretch of a sentence.
class Vocoder {
 public:
  struct Job {
    Excerpt frames;
    compute::Tensor input;  ///< The frames that `input_for` names.
  };

  Vocoder(const Loader& loader, int width);

  /// How many multiplications a frame takes.
  double work_per_frame() const { return work_per_frame_; }
  int samples_per_frame() const { return samples_per_frame_; }
  Span input_for(const Excerpt& frames) const;
  std::vector<std::vector<float>> run(compute::Backend& backend, std::span<const Job> jobs) const;

 private:
  /// Units one after another. A unit's result is added to its input.
  struct ResidualBlock {
    std::vector<std::vector<Convolution>> units;
    int reach = 0;
  };

  /// A transposed convolution, and then residual blocks whose results are added.
  struct Stage : layers::Upsampling {
    /// The products that cover what the blocks need to give this excerpt.
    Span products_for(const Excerpt& output) const;

    std::vector<ResidualBlock> blocks;
    int reach = 0;
  };

  static ResidualBlock load_block(const Loader& loader, const std::string& name, int width);
  static compute::Tensor run_blocks(compute::Backend& backend, const Stage& stage,
                                    const compute::Tensor& input, const Excerpts& rows);
  /// What is wanted of the first convolution, and then of each stage.
  std::vector<Excerpt> plan(const Excerpt& frames) const;

  Convolution first_;
  SpeakerBias speaker_bias_;
  std::vector<Stage> stages_;
  // The last convolution has one output, which would leave most lanes of a vector unused. So each
  // tap is an output here, and the host adds them up.
  Convolution last_;
  int samples_per_frame_ = 1;
  double work_per_frame_ = 0;
};

}  // namespace troupe::vits
