#pragma once

#include "hub/files/onnx_file.hpp"

namespace troupe::speech {

/// The tensors of the segmentation network, named and laid out as they were in PyTorch. Throws
/// `std::invalid_argument` for a graph of another kind.
hub::TensorMap segmentation_weights(hub::OnnxGraph graph);

}  // namespace troupe::speech
