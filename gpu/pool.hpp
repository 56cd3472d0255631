#pragma once

#include <memory>

#include "compute/arena.hpp"
#include "compute/tensor.hpp"
#include "gpu/gpu.hpp"
#include "gpu/matrix.hpp"

namespace troupe::gpu {

/// A card's memory, for the work of one stream. What is released may be handed out again while
/// kernels that use it are still queued, since its next user is queued behind them.
class Pool {
 public:
  explicit Pool(int card, Pooling pooling = Pooling::on);

  bool is_on() const { return pooling_ == Pooling::on; }
  std::shared_ptr<void> allocate(std::size_t bytes);
  /// From regions of their own, so that a growing cache leaves the room for activations whole.
  std::shared_ptr<void> allocate_pages(std::size_t bytes);
  compute::Tensor tensor(Format format, int rows, int columns);

  /// Counts in `earmarked_bytes` until the pool has taken that much more, or is gone.
  void earmark(std::size_t bytes);

 private:
  class Regions;

  Pooling pooling_;
  std::shared_ptr<Regions> regions_;
  std::shared_ptr<compute::Arena> tensors_;
  std::shared_ptr<compute::Arena> pages_;
};

/// What all pools on the card expect to take yet.
std::size_t earmarked_bytes(int card);

const Matrix& matrix_of(const compute::Tensor& tensor);
/// Whether they are slices of one tensor, and the second starts where the first ends.
bool are_neighbours(const compute::Tensor& first, const compute::Tensor& second);
compute::Tensor slice_of(const compute::Tensor& tensor, int first_row, int rows);
/// Both widths must be whole packs.
compute::Tensor reshaped(const compute::Tensor& tensor, int columns);

}  // namespace troupe::gpu
