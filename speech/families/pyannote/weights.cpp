#include "speech/families/pyannote/weights.hpp"

#include <array>
#include <stdexcept>

#include "hub/files/onnx_layers.hpp"
#include "hub/files/weight_checks.hpp"

namespace troupe::speech {

hub::TensorMap segmentation_weights(hub::OnnxGraph graph) {
  // The exporter has worked out the band-pass filters from their learnt edges.
  graph.tensors["sincnet.conv1d.0.weight"] = graph.tensors["/sincnet/conv1d.0/Concat_2_output_0"];
  const std::array products{"linear.0.weight", "linear.1.weight", "classifier.weight"};
  std::size_t product = 0;
  for (int lstms = 0; const hub::OnnxNode& node : graph.nodes) {
    if (node.type == "LSTM") hub::add_two_way_lstm(graph, node, "lstm", lstms++, graph.tensors);
    if (node.type == "MatMul" && product < products.size())
      graph.tensors[products[product++]] = hub::transposed(hub::input_of(graph, node, 1, 2));
  }
  if (const auto fault = hub::fault_in(graph.tensors)) throw std::invalid_argument(*fault);
  return std::move(graph.tensors);
}

}  // namespace troupe::speech
