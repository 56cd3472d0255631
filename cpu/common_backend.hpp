#pragma once

#include "compute/backend.hpp"
#include "cpu/workspace.hpp"

namespace troupe::cpu {

using compute::Indices;
using compute::KvView;
using compute::Tensor;
using compute::Weights;

/// The part of the backend that is compiled once: memory, copies, and the operations that divide
/// their work into tiles for `FloatKernels`. kernels/vector_backend.inc has the other operations.
class CommonBackend : public compute::Backend {
 public:
  CommonBackend(const InstructionSet& kernels, bool int8, int threads)
      : workspace_{kernels, int8, ThreadPool(threads)} {}

  Tensor upload(std::span<const float> values, int columns) final;
  Indices upload(std::span<const std::int32_t> values) final;
  std::vector<float> download(const Tensor& tensor) final;
  Tensor slice(const Tensor& tensor, int first_row, int rows) final;
  Tensor concatenate(std::span<const Tensor> parts) final;
  Tensor reshape(const Tensor& tensor, int columns) final;
  Tensor gather(const Tensor& table, const Indices& rows, int taps) final;
  void copy_columns(const Tensor& part, Tensor& whole, int first_column) final;
  void rotate(Tensor& rows, const Tensor& rotations, int heads) final;

  // linear.cpp
  std::size_t weight_bytes(std::size_t parameters) const final;
  void prefer_fine_weights() final;
  std::string packed_layout() const final;
  Weights load(const compute::WeightSource& source) final;
  void add_embeddings(const Weights& table, const Indices& ids, Tensor& sum) final;
  Tensor linear(const Tensor& input, const Weights& weights, const compute::Fusion& fusion) final;
  Tensor run_two_way_lstm(const Tensor& gates, const std::array<Weights, 2>& recurrent,
                          const compute::Runs& runs) final;

  // convolution.cpp
  compute::Filter load_filter(const compute::WeightSource& source, int taps) final;
  Tensor convolve(const Tensor& input, const compute::Filter& filter, const compute::Runs& runs,
                  const compute::Convolution& how) final;

  // attention.cpp
  std::size_t page_bytes(int layers, int width) const final;
  compute::KvCache make_kv_cache(const compute::KvCacheShape& shape) final;
  void store(const Tensor& rows, const Tensor* key_bias, const KvView& view) final;
  Tensor attend(const Tensor& rows, const KvView& view, bool causal) final;
  Tensor attention_weights(const Tensor& rows, const KvView& view, int head) final;

  // alignment.cpp
  void add_alignment(const Tensor& weights, const compute::Packing& packing, Tensor& sum) final;

 protected:
  Workspace& workspace() { return workspace_; }

 private:
  // fft_convolution.cpp
  void pack_for_fft(const compute::WeightSource& source, compute::Filter& filter);
  Tensor convolve_by_fft(const Tensor& input, const compute::Filter& filter,
                         const compute::Runs& runs, const compute::Convolution& how);

  Workspace workspace_;
};

}  // namespace troupe::cpu
