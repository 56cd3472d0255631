#pragma once

#include <cstdint>

#include "hub/files/model_file.hpp"
#include "models/layers/tensor_map.hpp"

namespace troupe::speech {

/// The largest of Piper's voices has 137 MB.
inline constexpr std::uint64_t max_voice_bytes = std::uint64_t{1} << 30;

/// The weights of a voice. Throws an `Error` that names the file and the cause.
layers::TensorMap read_onnx_parameters(const hub::ModelFile& bytes);

}  // namespace troupe::speech
