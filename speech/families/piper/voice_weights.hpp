#pragma once

#include "hub/files/model_file.hpp"
#include "hub/files/tensor_map.hpp"

namespace troupe::speech {

/// The tensors in a voice's ONNX file. Throws an `Error` that names the file and the cause.
hub::TensorMap read_voice_weights(const hub::ModelFile& file);

}  // namespace troupe::speech
