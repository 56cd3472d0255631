#pragma once

#include "gpu/kernels/values.cuh"

namespace troupe::gpu::kernels {

__device__ inline float sigmoid(float value) { return 1 / (1 + expf(-value)); }

__device__ inline float activated(float value, compute::Activation activation) {
  constexpr float root_of_half = 0.70710678F;
  if (activation == compute::Activation::gelu)
    return 0.5F * value * (1 + erff(value * root_of_half));
  if (activation == compute::Activation::silu) return value * sigmoid(value);
  if (activation == compute::Activation::leaky_relu)
    return fmaxf(value, value * compute::leaky_relu_slope);
  if (activation == compute::Activation::elu) return value < 0 ? expf(value) - 1 : value;
  if (activation == compute::Activation::gelu_tanh)
    return value * sigmoid(1.59576912F * value * (1 + 0.044715F * value * value));
  return activation == compute::Activation::relu && value < 0 ? 0 : value;
}

}  // namespace troupe::gpu::kernels
