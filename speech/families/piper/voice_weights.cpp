#include "speech/families/piper/voice_weights.hpp"

#include <utility>

#include "hub/files/onnx_file.hpp"

// An exporter keeps the names of biases, but renames weights that it has worked on and stores equal
// tensors once. So a weight is named after the node that uses it.
namespace troupe::speech {
namespace {

class Graph {
 public:
  explicit Graph(hub::OnnxGraph graph) : tensors_(std::move(graph.tensors)) {
    for (const hub::OnnxNode& node : graph.nodes) {
      const auto& [type, inputs] = std::tie(node.type, node.inputs);
      if (type == "Identity" && tensors_.contains(inputs[0]))
        tensors_[node.output] = tensors_[inputs[0]];
      if ((type == "Conv" || type == "ConvTranspose") && inputs.size() > 1) name_weights(node);
      if (type == "Gather") name_table(inputs[0]);
      if (type == "Exp") name_scale(inputs[0]);
    }
  }

  hub::TensorMap parameters() && {
    for (const auto& [stored, name] : new_names_) {
      auto entry = tensors_.extract(stored);
      entry.key() = name;
      tensors_.insert(std::move(entry));
    }
    return std::move(tensors_);
  }

 private:
  void name_weights(const hub::OnnxNode& node) {
    const auto found = tensors_.find(node.inputs[1]);
    if (found == tensors_.end()) return;
    found->second.stride = node.stride;
    found->second.dilation = node.dilation;
    if (node.inputs.size() > 2 && node.inputs[2].ends_with(".bias"))
      new_names_[found->first] = node.inputs[2].substr(0, node.inputs[2].rfind('.')) + ".weight";
  }

  /// The graph looks up the phonemes' embedding before the speaker's, which tells the two apart.
  void name_table(const std::string& stored) {
    const auto found = tensors_.find(stored);
    if (found == tensors_.end() || found->second.shape.size() != 2 || stored == "emb_g.weight")
      return;
    new_names_[stored] =
        std::exchange(has_phoneme_table_, true) ? "emb_g.weight" : "enc_p.emb.weight";
  }

  /// The exporter stored this weight already negated.
  void name_scale(const std::string& stored) {
    const auto found = tensors_.find(stored);
    if (found == tensors_.end()) return;
    for (float& value : found->second.values) value = -value;
    new_names_[stored] = "dp.flows.0.logs";
  }

  hub::TensorMap tensors_;
  std::map<std::string, std::string> new_names_;
  bool has_phoneme_table_ = false;
};

}  // namespace

hub::TensorMap read_voice_weights(const hub::ModelFile& file) {
  return Graph(hub::read_onnx_graph(file)).parameters();
}

}  // namespace troupe::speech
