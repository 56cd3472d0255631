#include "hub/files/onnx_layers.hpp"

#include <stdexcept>

namespace troupe::hub {
namespace {

/// One of the equal `parts` of a tensor. ONNX has the input, output, forget and cell gates in turn.
HostTensor gates_in(const HostTensor& stored, std::size_t part, std::size_t parts) {
  const std::size_t size = stored.values.size() / parts / 4;
  HostTensor gates;
  for (const std::size_t gate : {0, 2, 3, 1}) {
    const auto values = std::span(stored.values).subspan((4 * part + gate) * size, size);
    gates.values.insert(gates.values.end(), values.begin(), values.end());
  }
  gates.shape = {std::ssize(gates.values)};
  if (stored.shape.size() == 3) gates.shape = {stored.shape[1], stored.shape[2]};
  return gates;
}

}  // namespace

const HostTensor& input_of(const OnnxGraph& graph, const OnnxNode& node, std::size_t input,
                           std::size_t dimensions) {
  const auto found =
      input < node.inputs.size() ? graph.tensors.find(node.inputs[input]) : graph.tensors.end();
  if (found == graph.tensors.end() || found->second.shape.size() != dimensions)
    throw std::invalid_argument("its " + node.type + " lacks weights");
  return found->second;
}

void add_two_way_lstm(const OnnxGraph& graph, const OnnxNode& node, const std::string& module,
                      int layer, TensorMap& named) {
  for (const std::size_t way : {0, 1}) {
    const std::string suffix = "_l" + std::to_string(layer) + (way == 0 ? "" : "_reverse");
    const auto name = [&](const char* part) {
      return std::string(module).append(part).append(suffix);
    };
    named[name(".weight_ih")] = gates_in(input_of(graph, node, 1, 3), way, 2);
    named[name(".weight_hh")] = gates_in(input_of(graph, node, 2, 3), way, 2);
    named[name(".bias_ih")] = gates_in(input_of(graph, node, 3, 2), 2 * way, 4);
    named[name(".bias_hh")] = gates_in(input_of(graph, node, 3, 2), 2 * way + 1, 4);
  }
}

HostTensor transposed(const HostTensor& matrix) {
  HostTensor result{{matrix.shape[1], matrix.shape[0]}};
  for (std::int64_t column = 0; column < matrix.shape[1]; ++column) {
    for (std::int64_t row = 0; row < matrix.shape[0]; ++row)
      result.values.push_back(matrix.values[row * matrix.shape[1] + column]);
  }
  return result;
}

}  // namespace troupe::hub
