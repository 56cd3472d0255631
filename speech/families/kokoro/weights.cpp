#include "speech/families/kokoro/weights.hpp"

#include <algorithm>

#include "hub/files/onnx_layers.hpp"

namespace troupe::speech {
namespace {

/// The exporter wrapped the network in an "encoder" and a "decoder".
std::string unwrapped(const std::string& name) { return name.substr(name.find('.') + 1); }

/// For a layer whose weights have no name: "/encoder/shared/LSTM_output_0" is of
/// "predictor.shared".
std::string module_of(const hub::OnnxNode& node) {
  std::string path = node.output.substr(0, node.output.rfind('/'));
  std::ranges::replace(path, '/', '.');
  path = unwrapped(unwrapped(path));
  const bool lacks_parent = path.starts_with("F0.") || path.starts_with("N.") || path == "shared";
  return lacks_parent ? "predictor." + path : path;
}

}  // namespace

hub::TensorMap kokoro_weights(hub::OnnxGraph graph) {
  hub::TensorMap named;
  std::map<std::string, const hub::OnnxNode*> products;  // By their outputs.
  const auto add_layer = [&](const std::string& module, const hub::OnnxNode& node) {
    const auto stored = graph.tensors.find(node.inputs[1]);
    // A shared layer's weights are taken at its first use.
    if (stored == graph.tensors.end()) return;
    hub::HostTensor& weights = named[module + ".weight"];
    weights = node.type == "MatMul" ? hub::transposed(hub::input_of(graph, node, 1, 2))
                                    : std::move(stored->second);
    weights.stride = node.stride;
    weights.dilation = node.dilation;
    graph.tensors.erase(stored);
  };
  const auto module_with = [](const std::string& bias) {
    return unwrapped(bias.substr(0, bias.rfind('.')));
  };
  for (const hub::OnnxNode& node : graph.nodes) {
    const std::vector<std::string>& inputs = node.inputs;
    if (inputs.size() < 2) continue;
    if (node.type == "Conv" || node.type == "ConvTranspose")
      add_layer(inputs.size() > 2 ? module_with(inputs[2]) : module_of(node), node);
    if (node.type == "MatMul") products[node.output] = &node;
    if (node.type == "Add" && inputs[0].ends_with(".bias") && products.contains(inputs[1]))
      add_layer(module_with(inputs[0]), *products[inputs[1]]);
    if (node.type == "LSTM") hub::add_two_way_lstm(graph, node, module_of(node), 0, named);
  }
  for (auto& [name, tensor] : graph.tensors) named.try_emplace(unwrapped(name), std::move(tensor));
  return named;
}

}  // namespace troupe::speech
