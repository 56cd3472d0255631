#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "hub/files/model_file.hpp"
#include "hub/files/tensor_map.hpp"

namespace troupe::hub {

/// The file is parsed in memory. The largest of Piper's voices has 137 MB.
inline constexpr std::uint64_t max_onnx_bytes = std::uint64_t{1} << 30;

/// An operation with at least one input and one output.
struct OnnxNode {
  std::string type;
  std::vector<std::string> inputs;
  std::string output;  ///< The first.
  // Along the first axis that a convolution slides on:
  std::int64_t stride = 1;
  std::int64_t dilation = 1;
};

/// An exporter renames the weights that it has worked on, so the nodes tell which is which.
struct OnnxGraph {
  TensorMap tensors;            ///< Those in float32, by their names in the file.
  std::vector<OnnxNode> nodes;  ///< In the file's order. A branch's follow the node that has it.
};

/// Where a file keeps its weights. A `Constant` node's tensor has the name of its output.
enum class OnnxWeights { initializers, also_constants };

/// Reads the graph and its branches. Throws an `Error` that names the file and the cause.
OnnxGraph read_onnx_graph(const ModelFile& file, OnnxWeights weights = OnnxWeights::initializers);

}  // namespace troupe::hub
