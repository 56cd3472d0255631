#include "cpu/kernels/float_kernels.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <memory>
#include <numbers>
#include <span>
#include <utility>
#include <vector>

#include "compute/packing.hpp"
#include "cpu/common_backend.hpp"
#include "cpu/fft_filter.hpp"

// Highway includes this file again for each target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/float_kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace troupe::cpu::HWY_NAMESPACE {
namespace {

#include "cpu/kernels/vector_math.inc"

#include "cpu/kernels/tile_product.inc"

#include "cpu/kernels/attention.inc"
#include "cpu/kernels/convolution.inc"
#include "cpu/kernels/depthwise.inc"
#include "cpu/kernels/fft_convolution.inc"
#include "cpu/kernels/instance_norm.inc"
#include "cpu/kernels/linear.inc"
#include "cpu/kernels/nearby.inc"
#include "cpu/kernels/pooling.inc"
#include "cpu/kernels/relative.inc"
#include "cpu/kernels/sampling.inc"

#include "cpu/kernels/attention_int16.inc"
#include "cpu/kernels/vector_backend.inc"

const FloatKernels* kernels() {
  static constexpr FloatKernels table{tile_vectors * lanes,
                                      filter_vectors * lanes,
                                      normalize,
                                      rectify,
                                      quantize_row,
                                      quantize_weights,
                                      multiply_panel,
                                      finish_tile,
                                      step_lstm_row,
                                      convolve,
                                      convolve_by_fft,
                                      store,
                                      attend,
                                      attend_int16,
                                      attention_weights,
                                      make_vector_backend};
  return &table;
}

}  // namespace
}  // namespace troupe::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace troupe::cpu {

const FloatKernels* float_kernels(FloatTarget target) {
  const auto if_supported = [](std::int64_t bit, const FloatKernels* (*table)()) {
    return table != nullptr && (HWY_SUPPORTED_TARGETS & bit) != 0 ? table() : nullptr;
  };
  switch (target) {
    case FloatTarget::avx512:
      return if_supported(HWY_AVX3, HWY_CHOOSE_AVX3(kernels));
    case FloatTarget::avx2:
      return if_supported(HWY_AVX2, HWY_CHOOSE_AVX2(kernels));
    case FloatTarget::ssse3:
      return if_supported(HWY_SSSE3, HWY_CHOOSE_SSSE3(kernels));
    case FloatTarget::portable:
      break;
  }
  return HWY_STATIC_DISPATCH(kernels)();
}

}  // namespace troupe::cpu
#endif
