#pragma once

#include "hub/files/tensor_map.hpp"
#include "hub/files/tensor_reader.hpp"
#include "models/layers/convolution.hpp"

namespace troupe::layers {

class PackedCache;

using hub::HostTensor;
using hub::TensorMap;
using Dimensions = std::vector<std::int64_t>;

/// A tensor in a model's files. Its values are read on demand.
struct Parameter {
  std::vector<float> values() const;
  /// For a matrix. It must outlive the result.
  compute::WeightSource as_source(std::vector<float> bias = {}) const;

  Dimensions shape;
  hub::TensorReader read;
  std::int64_t stride = 1;
  std::int64_t dilation = 1;
};

enum class Bias { stored, none };

/// A linear layer in the files. Several that read the same input can be loaded as one matrix.
struct Projection {
  std::string name;
  int outputs = 0;
  Bias bias = Bias::stored;
};

/// How a matrix in the files differs from the one that is wanted. Each part may be left empty.
struct Layout {
  Dimensions stored_inputs;           ///< The shape of one output's weights in the files.
  std::function<int(int)> output_at;  ///< For each wanted output, which stored one it is.
  std::function<int(int)> input_at;   ///< For each wanted input, which stored one it is.
  std::vector<float> added_bias;      ///< For the first outputs.
  float scale = 1;                    ///< Of the weights and the whole bias.
  std::vector<float> output_scales;   ///< Likewise, for each wanted output.
};

/// Batch normalisation once training is over: each channel becomes value x gain + bias.
struct BatchNorm {
  std::vector<float> gains;
  std::vector<float> biases;
};

/// Puts a model's weights on a device. The backend, the files and any cache must outlive the
/// loader. A `layer` is a module's name in PyTorch, to which ".weight" and ".bias" are added.
class Loader {
 public:
  /// Stands for a size that the file decides. Only a `TensorMap` allows it.
  static constexpr int any = -1;

  /// For files that are read on demand, as safetensors are. They report their own faults. A name
  /// that they lack is looked for with `prefix` before it.
  template <class Files>
  Loader(compute::Backend& backend, const Files& files, const std::string& prefix = "",
         PackedCache* cache = nullptr)
      : backend(backend),
        contains([&files, prefix](const std::string& name) {
          return files.contains(name) || files.contains(prefix + name);
        }),
        find([&files, prefix](const std::string& name, const Dimensions& shape) {
          return Parameter{shape, files.reader(files.contains(name) ? name : prefix + name, shape)};
        }),
        cache(cache) {}
  /// A tensor that is missing or has another shape causes a `std::invalid_argument`.
  Loader(compute::Backend& backend, const TensorMap& tensors, PackedCache* cache = nullptr);

  /// One that loads every matrix as exact; see `compute::WeightSource`.
  Loader exact() const;

  /// Counts the tensors named `before` + number + `after`, for the numbers 0, `step`, and so on.
  int count(const std::string& before, const std::string& after, int step = 1) const;

  compute::Norm layer_norm(const std::string& layer, int width, const char* gain = ".weight",
                           const char* bias = ".bias") const;
  /// Its gains are multiplied by `factors`, if there are any.
  compute::Norm rms_norm(const std::string& layer, int width, float epsilon,
                         const std::vector<float>& factors = {}) const;
  /// Unless it `is_affine`, the files have only its statistics.
  BatchNorm batch_norm(const std::string& layer, int width, bool is_affine = true) const;
  /// One matrix with the outputs of each part in turn.
  compute::Weights linear(const std::vector<Projection>& parts, int inputs,
                          const Layout& layout = {}) const;
  /// A convolution as a matrix whose input is `taps` rows side by side, as `gather` gives them.
  compute::Weights convolution_as_linear(const std::string& layer, int outputs, int channels,
                                         int taps) const;

  compute::Weights load(compute::WeightSource source) const;
  /// The product of a stored matrix, as the input, with weights that are no part of the files.
  compute::Tensor product(const std::string& layer, int rows,
                          const compute::Weights& weights) const;

  Kernel kernel(const std::string& layer, int outputs, int channels) const;
  Convolution load(const Kernel& kernel) const;
  Convolution convolution(const std::string& layer, int outputs, int channels) const {
    return load(kernel(layer, outputs, channels));
  }
  /// A transposed convolution that multiplies its rows by its stride, with its weights scaled.
  Upsampling upsampling(const std::string& layer, int channels, float scale) const;

  compute::Backend& backend;
  std::function<bool(const std::string& name)> contains;
  /// Throws unless the tensor is there with this shape.
  std::function<Parameter(const std::string& name, const Dimensions& shape)> find;
  PackedCache* cache;
  bool is_exact = false;  ///< Set by `exact`.
};

/// Throws `std::invalid_argument` with that text unless `holds`.
void require(bool holds, const std::string& problem);

}  // namespace troupe::layers
