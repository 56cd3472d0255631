#pragma once

#include "models/kokoro/albert.hpp"
#include "models/layers/lstm.hpp"

namespace troupe::kokoro {

/// Two values of each for a frame.
struct Contours {
  std::vector<float> pitch;  ///< In hertz.
  std::vector<float> energy;
};

/// Predicts how long each phoneme lasts, and then the pitch and energy of each moment.
class ProsodyPredictor {
 public:
  explicit ProsodyPredictor(const Loader& loader);

  const Albert& albert() const { return albert_; }
  /// A row for each id, which the other two take.
  Tensor encode(Backend& backend, const compute::Indices& ids, const Tensor& style) const;
  /// In frames, and at least 1. Throws `std::runtime_error` if they are not numbers.
  std::vector<int> durations(Backend& backend, const Tensor& encoded, float speed) const;
  Contours contours(Backend& backend, const Tensor& encoded, std::span<const int> durations,
                    const Tensor& style) const;

 private:
  struct Layer {
    layers::TwoWayLstm lstm;
    StyledNorm norm;
  };

  struct Contour {
    Contour(const Loader& loader, const std::string& name, int width);
    std::vector<float> predict(Backend& backend, Tensor hidden, const Tensor& style) const;

    std::vector<ResidualBlock> blocks;
    Convolution output;
  };

  int width() const { return albert_.outputs(); }
  layers::TwoWayLstm load_lstm(const Loader& loader, const std::string& name) const;

  Albert albert_;
  std::vector<Layer> layers_;
  layers::TwoWayLstm duration_lstm_;
  compute::Weights duration_logits_;
  layers::TwoWayLstm frame_lstm_;
  Contour pitch_;
  Contour energy_;
};

}  // namespace troupe::kokoro
