#include "speech/families/pyannote/weights.hpp"

#include "hub/files/weight_checks.hpp"
#include "models/layers/loader.hpp"

namespace troupe::speech {
namespace {

const hub::HostTensor& input_of(const hub::OnnxGraph& graph, const hub::OnnxNode& node,
                                std::size_t input, std::size_t dimensions) {
  const auto found =
      input < node.inputs.size() ? graph.tensors.find(node.inputs[input]) : graph.tensors.end();
  layers::require(found != graph.tensors.end() && found->second.shape.size() == dimensions,
                  "its " + node.type + " lacks weights");
  return found->second;
}

/// One of the equal `parts` of a tensor. ONNX has the input, output, forget and cell gates in turn.
hub::HostTensor gates_in(const hub::HostTensor& stored, std::size_t part, std::size_t parts) {
  const std::size_t size = stored.values.size() / parts / 4;
  hub::HostTensor gates;
  for (const std::size_t gate : {0, 2, 3, 1}) {
    const auto values = std::span(stored.values).subspan((4 * part + gate) * size, size);
    gates.values.insert(gates.values.end(), values.begin(), values.end());
  }
  gates.shape = {std::ssize(gates.values)};
  if (stored.shape.size() == 3) gates.shape = {stored.shape[1], stored.shape[2]};
  return gates;
}

void add_lstm(hub::OnnxGraph& graph, const hub::OnnxNode& node, int layer) {
  for (const std::size_t way : {0, 1}) {
    const std::string suffix = "_l" + std::to_string(layer) + (way == 0 ? "" : "_reverse");
    graph.tensors["lstm.weight_ih" + suffix] = gates_in(input_of(graph, node, 1, 3), way, 2);
    graph.tensors["lstm.weight_hh" + suffix] = gates_in(input_of(graph, node, 2, 3), way, 2);
    graph.tensors["lstm.bias_ih" + suffix] = gates_in(input_of(graph, node, 3, 2), 2 * way, 4);
    graph.tensors["lstm.bias_hh" + suffix] = gates_in(input_of(graph, node, 3, 2), 2 * way + 1, 4);
  }
}

hub::HostTensor transposed(const hub::HostTensor& matrix) {
  hub::HostTensor result{{matrix.shape[1], matrix.shape[0]}};
  for (std::int64_t column = 0; column < matrix.shape[1]; ++column) {
    for (std::int64_t row = 0; row < matrix.shape[0]; ++row)
      result.values.push_back(matrix.values[row * matrix.shape[1] + column]);
  }
  return result;
}

}  // namespace

hub::TensorMap segmentation_weights(hub::OnnxGraph graph) {
  // The exporter has worked out the band-pass filters from their learnt edges.
  graph.tensors["sincnet.conv1d.0.weight"] = graph.tensors["/sincnet/conv1d.0/Concat_2_output_0"];
  const std::array products{"linear.0.weight", "linear.1.weight", "classifier.weight"};
  std::size_t product = 0;
  for (int lstms = 0; const hub::OnnxNode& node : graph.nodes) {
    if (node.type == "LSTM") add_lstm(graph, node, lstms++);
    if (node.type == "MatMul" && product < products.size())
      graph.tensors[products[product++]] = transposed(input_of(graph, node, 1, 2));
  }
  if (const auto fault = hub::fault_in(graph.tensors)) throw std::invalid_argument(*fault);
  return std::move(graph.tensors);
}

}  // namespace troupe::speech
