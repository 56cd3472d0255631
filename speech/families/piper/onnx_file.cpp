#include "speech/families/piper/onnx_file.hpp"

#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <onnx/onnx_pb.h>

#include <algorithm>
#include <cstring>

#include "hub/files/weight_checks.hpp"

// An exporter keeps the names of biases, but renames weights that it has worked on and stores equal
// tensors once. So a weight is named after the node that uses it.
namespace troupe::speech {
namespace {

class FileStream final : public google::protobuf::io::CopyingInputStream {
 public:
  explicit FileStream(const hub::ModelFile& file) : file_(file) {}

  int Read(void* buffer, int size) override {
    const std::size_t count = std::min<std::uint64_t>(size, file_.size() - offset_);
    file_.read(offset_, {static_cast<std::byte*>(buffer), count});
    offset_ += count;
    return static_cast<int>(count);
  }

 private:
  const hub::ModelFile& file_;
  std::uint64_t offset_ = 0;
};

layers::HostTensor take_values(onnx::TensorProto& tensor, const std::filesystem::path& file) {
  layers::HostTensor parameter{{tensor.dims().begin(), tensor.dims().end()},
                               {tensor.float_data().begin(), tensor.float_data().end()}};
  if (tensor.has_raw_data()) {
    const std::unique_ptr<std::string> bytes(tensor.release_raw_data());
    parameter.values.resize(bytes->size() / sizeof(float));
    std::ranges::copy_n(bytes->data(), std::ssize(parameter.values) * sizeof(float),
                        reinterpret_cast<char*>(parameter.values.data()));
  }
  double count = 1;
  for (const std::int64_t size : parameter.shape) {
    if (size < 0)
      throw hub::file_error(file, "the tensor " + tensor.name() + " has a negative size");
    count *= static_cast<double>(size);
  }
  if (count != static_cast<double>(parameter.values.size()))
    throw hub::file_error(file, "the tensor " + tensor.name() + " lacks values, or has too many");
  const hub::WeightScan scan = hub::scan_weights(parameter.values);
  if (!scan.all_finite)
    throw hub::file_error(file, "the tensor " + tensor.name() + " has values that are not numbers");
  if (!scan.has_zero_run) return parameter;
  const auto read = [&](std::size_t first, std::span<float> values) {
    std::ranges::copy(std::span(parameter.values).subspan(first, values.size()), values.begin());
  };
  if (const auto fault = hub::unwritten_part(tensor.name(), parameter.shape, read))
    throw hub::file_error(file, *fault);
  return parameter;
}

std::int64_t first_of(const onnx::NodeProto& node, std::string_view attribute) {
  for (const onnx::AttributeProto& each : node.attribute()) {
    if (each.name() == attribute && each.ints_size() > 0) return each.ints(0);
  }
  return 1;
}

class Graph {
 public:
  Graph(onnx::GraphProto& graph, const std::filesystem::path& file) {
    for (onnx::TensorProto& tensor : *graph.mutable_initializer()) {
      if (tensor.data_type() == onnx::TensorProto::FLOAT)
        tensors_[tensor.name()] = take_values(tensor, file);
    }
    if (tensors_.empty()) throw hub::file_error(file, "it has no weights in float32");
    for (const onnx::NodeProto& node : graph.node()) {
      if (node.input_size() == 0 || node.output_size() == 0) continue;
      const std::string& type = node.op_type();
      if (type == "Identity" && tensors_.contains(node.input(0)))
        tensors_[node.output(0)] = tensors_[node.input(0)];
      if ((type == "Conv" || type == "ConvTranspose") && node.input_size() > 1) name_weights(node);
      if (type == "Gather") name_table(node.input(0));
      if (type == "Exp") name_scale(node.input(0));
    }
  }

  layers::TensorMap parameters() && {
    for (const auto& [stored, name] : new_names_) {
      auto entry = tensors_.extract(stored);
      entry.key() = name;
      tensors_.insert(std::move(entry));
    }
    return std::move(tensors_);
  }

 private:
  void name_weights(const onnx::NodeProto& node) {
    const auto found = tensors_.find(node.input(1));
    if (found == tensors_.end()) return;
    found->second.stride = first_of(node, "strides");
    found->second.dilation = first_of(node, "dilations");
    if (node.input_size() > 2 && node.input(2).ends_with(".bias"))
      new_names_[found->first] = node.input(2).substr(0, node.input(2).rfind('.')) + ".weight";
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

  layers::TensorMap tensors_;
  std::map<std::string, std::string> new_names_;
  bool has_phoneme_table_ = false;
};

}  // namespace

layers::TensorMap read_onnx_parameters(const hub::ModelFile& bytes) {
  const std::filesystem::path& file = bytes.path();
  if (bytes.size() > max_voice_bytes) throw hub::file_error(file, "a voice may have at most 1 GiB");
  FileStream stream(bytes);
  google::protobuf::io::CopyingInputStreamAdaptor input(&stream, 1 << 16);
  onnx::ModelProto model;
  if (!model.ParseFromZeroCopyStream(&input) || !model.has_graph())
    throw hub::file_error(file, "it is not an ONNX file, or is cut short or damaged");
  return Graph(*model.mutable_graph(), file).parameters();
}

}  // namespace troupe::speech
