#include <cublas_v2.h>
#include <cuda_fp16.h>

#include <algorithm>
#include <vector>

#include "tests/gpu/stand_in/cards.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
struct cublasContext {
  int card;
  cudaStream_t stream = nullptr;
  bool has_workspace = false;
  cublasMath_t mode = CUBLAS_DEFAULT_MATH;
};

namespace troupe::stand_in {
namespace {

/// A matrix as cuBLAS stores it: column after column, each `leading` values from the last.
struct Stored {
  const void* data;
  cudaDataType type;
  int rows;
  int columns;
  int leading;

  std::size_t bytes() const {
    const auto values = static_cast<std::size_t>(columns - 1) * leading + rows;
    return values * (type == CUDA_R_16F ? sizeof(__half) : sizeof(float));
  }

  std::size_t index(int row, int column) const {
    return static_cast<std::size_t>(column) * leading + row;
  }

  float get(int row, int column) const {
    if (type == CUDA_R_32F) return static_cast<const float*>(data)[index(row, column)];
    return static_cast<float>(static_cast<const __half*>(data)[index(row, column)]);
  }

  void set(int row, int column, float value) const {
    void* own = const_cast<void*>(data);
    if (type == CUDA_R_32F) {
      static_cast<float*>(own)[index(row, column)] = value;
    } else {
      static_cast<__half*>(own)[index(row, column)] = __half(value);
    }
  }

  /// A column, or else a row.
  void read_line(bool column, int at, float* values) const {
    for (int i = 0; i < (column ? rows : columns); ++i)
      values[i] = column ? get(i, at) : get(at, i);
  }
};

/// C = alpha op(A) op(B) + beta C.
struct Product {
  bool transposes_a;
  bool transposes_b;
  int k;
  float alpha;
  Stored a;
  Stored b;
  float beta;
  Stored c;

  void operator()() const {
    constexpr int lanes = 16;  // Separate sums, which the compiler keeps in vectors.
    const std::size_t length = (k + lanes - 1) / lanes * lanes;
    std::vector<float> columns(c.columns * length);
    for (int j = 0; j < c.columns; ++j) b.read_line(!transposes_b, j, &columns[j * length]);
    std::vector<float> row(length);
    for (int i = 0; i < c.rows; ++i) {
      a.read_line(transposes_a, i, row.data());
      for (int j = 0; j < c.columns; ++j) {
        float sums[lanes] = {};
        for (std::size_t at = 0; at < length; at += lanes) {
          for (int lane = 0; lane < lanes; ++lane)
            sums[lane] += row[at + lane] * columns[j * length + at + lane];
        }
        float sum = 0;
        for (const float part : sums) sum += part;
        c.set(i, j, alpha * sum + (beta == 0 ? 0 : beta * c.get(i, j)));
      }
    }
  }
};

cublasStatus_t call_with(cublasHandle_t handle, const std::function<void(Card&)>& body) {
  require(handle == nullptr || handle->card == current_card(),
          "a cuBLAS handle is of another card");
  const cudaError_t status = call([&](Card& card) {
    body(card);
    return cudaSuccess;
  });
  return status == cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_EXECUTION_FAILED;
}

cublasStatus_t multiply(cublasHandle_t handle, Product product) {
  const auto all = {product.a, product.b, product.c};
  const auto is_invalid = [](const Stored& matrix) {
    return matrix.rows < 0 || matrix.columns < 0 || matrix.leading < std::max(1, matrix.rows);
  };
  if (std::ranges::any_of(all, is_invalid)) return CUBLAS_STATUS_INVALID_VALUE;
  if (product.a.type != CUDA_R_16F || product.b.type != CUDA_R_16F)
    return CUBLAS_STATUS_NOT_SUPPORTED;
  if (product.c.rows == 0 || product.c.columns == 0) return CUBLAS_STATUS_SUCCESS;
  require(handle->has_workspace, "cuBLAS would allocate a workspace in a product");
  require(handle->mode != CUBLAS_DEFAULT_MATH, "cuBLAS could sum in float16");
  return call_with(handle, [&](Card& card) {
    for (const Stored& matrix : all) {
      require(card.memory.hold(matrix.data, matrix.bytes()),
              "a matrix is not in the card's memory");
      require(reinterpret_cast<std::uintptr_t>(matrix.data) % 16 == 0 && matrix.leading % 8 == 0,
              "a matrix is not aligned for tensor cores");
    }
    if (card.setup.gives_wrong_products && product.k >= card.setup.least_wrong_inputs)
      product.alpha *= 1.05F;
    card.enqueue(handle->stream, product);
  });
}

}  // namespace
}  // namespace troupe::stand_in

using troupe::stand_in::call_with;
using troupe::stand_in::Card;

// NOLINTBEGIN(readability-identifier-naming)

const char* cublasGetStatusString(cublasStatus_t status) {
  constexpr const char* texts[] = {"success", "allocation failed", "invalid value",
                                   "execution failed", "not supported"};
  return texts[status];
}

cublasStatus_t cublasCreate_v2(cublasHandle_t* handle) {
  return call_with(nullptr,
                   [&](Card&) { *handle = new cublasContext{troupe::stand_in::current_card()}; });
}

cublasStatus_t cublasDestroy_v2(cublasHandle_t handle) {
  delete handle;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream) {
  return call_with(handle, [&](Card&) {
    handle->stream = stream;
    handle->has_workspace = false;
  });
}

cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t handle, void* workspace, std::size_t bytes) {
  if (reinterpret_cast<std::uintptr_t>(workspace) % 256 != 0) return CUBLAS_STATUS_INVALID_VALUE;
  return call_with(handle,
                   [&](Card& card) { handle->has_workspace = card.memory.hold(workspace, bytes); });
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
  return call_with(handle, [&](Card&) { handle->mode = mode; });
}

cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t transa,
                            cublasOperation_t transb, int m, int n, int k, const void* alpha,
                            const void* a, cudaDataType a_type, int lda, const void* b,
                            cudaDataType b_type, int ldb, const void* beta, void* c,
                            cudaDataType c_type, int ldc, cublasComputeType_t /*compute_type*/,
                            cublasGemmAlgo_t /*algorithm*/) {
  const bool transposes_a = transa == CUBLAS_OP_T;
  const bool transposes_b = transb == CUBLAS_OP_T;
  return troupe::stand_in::multiply(
      handle, {.transposes_a = transposes_a,
               .transposes_b = transposes_b,
               .k = k,
               .alpha = *static_cast<const float*>(alpha),
               .a = {a, a_type, transposes_a ? k : m, transposes_a ? m : k, lda},
               .b = {b, b_type, transposes_b ? n : k, transposes_b ? k : n, ldb},
               .beta = *static_cast<const float*>(beta),
               .c = {c, c_type, m, n, ldc}});
}

// NOLINTEND(readability-identifier-naming)
