#pragma once

#include "hub/files/onnx_file.hpp"

namespace troupe::speech {

/// The graph's weights by their names in PyTorch. Throws `std::invalid_argument`.
hub::TensorMap kokoro_weights(hub::OnnxGraph graph);

}  // namespace troupe::speech
