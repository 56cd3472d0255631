#pragma once

#include "hub/files/onnx_file.hpp"

// From the layouts of ONNX's operations back to those of PyTorch's layers.
namespace troupe::hub {

/// Throws `std::invalid_argument` unless that input of the node is stored, with so many dimensions.
const HostTensor& input_of(const OnnxGraph& graph, const OnnxNode& node, std::size_t input,
                           std::size_t dimensions);

HostTensor transposed(const HostTensor& matrix);

/// Adds the weights of an LSTM node to `named`, as one `layer` of a bidirectional `module`.
void add_two_way_lstm(const OnnxGraph& graph, const OnnxNode& node, const std::string& module,
                      int layer, TensorMap& named);

}  // namespace troupe::hub
