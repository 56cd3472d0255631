#pragma once

#include <memory>
#include <string>

#include "gpu/matrix.hpp"
#include "gpu/stream.hpp"

struct cublasContext;

namespace troupe::gpu {

/// Matrix products on one stream. cuBLAS is loaded at first use, so the program starts without it.
class Blas {
 public:
  /// What cuBLAS's manual recommends for the largest cards.
  static constexpr std::size_t workspace_bytes = std::size_t{32} << 20;

  /// Why cuBLAS cannot be loaded; empty if it can.
  static std::string problem();

  /// With a `workspace` of its own on the card, cuBLAS allocates nothing in a product.
  Blas(Stream& stream, std::shared_ptr<void> workspace);

  /// product = input x weightsᵀ, both in float16. `weights` has a row for each of the product's
  /// columns, padding included.
  void multiply(const Matrix& input, const Matrix& weights, const Matrix& product) const;

 private:
  const Stream& stream_;
  std::shared_ptr<void> workspace_;
  std::shared_ptr<cublasContext> handle_;
};

}  // namespace troupe::gpu
