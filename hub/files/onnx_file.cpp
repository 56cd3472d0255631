#include "hub/files/onnx_file.hpp"

#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <onnx/onnx_pb.h>

#include <algorithm>

#include "hub/files/weight_checks.hpp"

namespace troupe::hub {
namespace {

class FileStream final : public google::protobuf::io::CopyingInputStream {
 public:
  explicit FileStream(const ModelFile& file) : file_(file) {}

  int Read(void* buffer, int size) override {
    const std::size_t count = std::min<std::uint64_t>(size, file_.size() - offset_);
    file_.read(offset_, {static_cast<std::byte*>(buffer), count});
    offset_ += count;
    return static_cast<int>(count);
  }

 private:
  const ModelFile& file_;
  std::uint64_t offset_ = 0;
};

HostTensor take_values(onnx::TensorProto& stored) {
  HostTensor tensor{{stored.dims().begin(), stored.dims().end()},
                    {stored.float_data().begin(), stored.float_data().end()}};
  if (stored.has_raw_data()) {
    const std::unique_ptr<std::string> bytes(stored.release_raw_data());
    tensor.values.resize(bytes->size() / sizeof(float));
    std::ranges::copy_n(bytes->data(), std::ssize(tensor.values) * sizeof(float),
                        reinterpret_cast<char*>(tensor.values.data()));
  }
  return tensor;
}

std::int64_t first_of(const onnx::NodeProto& node, std::string_view attribute) {
  for (const onnx::AttributeProto& each : node.attribute()) {
    if (each.name() == attribute && each.ints_size() > 0) return each.ints(0);
  }
  return 1;
}

/// The parser refuses branches that are nested more than about 30 deep.
// NOLINTNEXTLINE(misc-no-recursion): that bounds it.
void add_graph(onnx::GraphProto& stored, OnnxWeights weights, OnnxGraph& graph) {
  const auto add_tensor = [&](const std::string& name, onnx::TensorProto& tensor) {
    if (tensor.data_type() == onnx::TensorProto::FLOAT) graph.tensors[name] = take_values(tensor);
  };
  for (onnx::TensorProto& tensor : *stored.mutable_initializer()) add_tensor(tensor.name(), tensor);
  for (onnx::NodeProto& node : *stored.mutable_node()) {
    if (node.output_size() == 0) continue;
    if (node.input_size() > 0) {
      graph.nodes.push_back({node.op_type(),
                             {node.input().begin(), node.input().end()},
                             node.output(0),
                             first_of(node, "strides"),
                             first_of(node, "dilations")});
    }
    const bool holds_weights =
        weights == OnnxWeights::also_constants && node.op_type() == "Constant";
    for (onnx::AttributeProto& attribute : *node.mutable_attribute()) {
      if (holds_weights && attribute.has_t()) add_tensor(node.output(0), *attribute.mutable_t());
      if (attribute.has_g()) add_graph(*attribute.mutable_g(), weights, graph);
    }
  }
}

}  // namespace

OnnxGraph read_onnx_graph(const ModelFile& file, OnnxWeights weights) {
  if (file.size() > max_onnx_bytes)
    throw file_error(file.path(), "an ONNX file may have at most 1 GiB");
  FileStream stream(file);
  google::protobuf::io::CopyingInputStreamAdaptor input(&stream, 1 << 16);
  onnx::ModelProto model;
  if (!model.ParseFromZeroCopyStream(&input) || !model.has_graph())
    throw file_error(file.path(), "it is not an ONNX file, or is cut short or damaged");
  OnnxGraph graph;
  add_graph(*model.mutable_graph(), weights, graph);
  if (const auto fault = fault_in(graph.tensors)) throw file_error(file.path(), *fault);
  return graph;
}

}  // namespace troupe::hub
