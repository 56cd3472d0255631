#pragma once

#include "compute/backend.hpp"

// The blocks of a pre-norm transformer. Each adds its result to the residual stream, `hidden`.
namespace troupe::layers {

/// Writes the rows' keys and values to the KV cache, and attends to all that it then holds.
struct SelfAttention {
  void add_to(compute::Backend& backend, compute::Tensor& hidden, const compute::KvView& view,
              const compute::Tensor* key_bias, bool causal) const {
    const compute::Tensor projected = backend.linear(hidden, query_key_value, {.norm = &norm});
    backend.store(projected, key_bias, view);
    backend.linear(backend.attend(projected, view, causal), output, {.add_to = &hidden});
  }

  compute::Norm norm;
  compute::Weights query_key_value;
  compute::Weights output;
};

/// For SwiGLU, `expand` has the gate's outputs and then those that it multiplies.
struct FeedForward {
  enum class Activation { gelu, gelu_tanh, silu, swiglu };

  void add_to(compute::Backend& backend, compute::Tensor& hidden) const {
    compute::Fusion fusion{.norm = &norm};
    if (activation == Activation::gelu) fusion.activation = compute::Activation::gelu;
    if (activation == Activation::gelu_tanh) fusion.activation = compute::Activation::gelu_tanh;
    if (activation == Activation::silu) fusion.activation = compute::Activation::silu;
    compute::Tensor wide = backend.linear(hidden, expand, fusion);
    if (activation == Activation::swiglu)
      wide = backend.gate(wide, compute::Gate::silu_times_plain);
    backend.linear(wide, contract, {.add_to = &hidden});
  }

  compute::Norm norm;
  compute::Weights expand;
  Activation activation = Activation::gelu;
  compute::Weights contract;
};

/// A tensor to add results to. It is made from an upload, so on a GPU it stays in float32.
inline compute::Tensor zeros(compute::Backend& backend, std::size_t rows, int columns) {
  return backend.gather(backend.upload(std::vector<float>(columns), columns),
                        backend.upload(std::vector<std::int32_t>(rows)), 1);
}

}  // namespace troupe::layers
