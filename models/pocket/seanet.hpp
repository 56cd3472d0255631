#pragma once

#include <optional>

#include "models/pocket/causal_convolution.hpp"
#include "models/pocket/shape.hpp"

namespace troupe::pocket {

/// Mimi's convolutions, with an ELU before each but the first.
class Seanet {
 public:
  /// From the transformer's rows to a row for each sample.
  static Seanet decoder(const layers::Loader& loader, const SeanetShape& shape);
  /// The other way.
  static Seanet encoder(const layers::Loader& loader, const SeanetShape& shape);

  /// It uses the histories from `first_number` on.
  compute::Tensor apply(compute::Backend& backend, compute::Tensor rows, const Streams& streams,
                        std::size_t first_number) const;

 private:
  struct Layer {
    CausalConvolution convolution;
    /// With this after it, the layer is a residual block.
    std::optional<compute::Filter> pointwise;
  };
  class Builder;

  std::vector<Layer> layers_;
};

}  // namespace troupe::pocket
