#pragma once

#include <cstdint>

#include "hub/files/model_file.hpp"
#include "hub/files/tensor_map.hpp"

namespace troupe::hub {

/// The file is read in memory. CAM++ has 28 MB.
inline constexpr std::uint64_t max_checkpoint_bytes = std::uint64_t{256} << 20;

/// The float32 tensors of a state dict that `torch.save` wrote. Nothing in the file is run. Throws
/// an `Error` that names the file and the cause.
TensorMap read_torch_checkpoint(const ModelFile& file);

}  // namespace troupe::hub
