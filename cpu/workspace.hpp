#pragma once

#include <algorithm>
#include <memory>

#include "compute/arena.hpp"
#include "cpu/instruction_sets.hpp"
#include "cpu/layout.hpp"
#include "cpu/thread_pool.hpp"

namespace troupe::cpu {

std::shared_ptr<compute::Arena> make_arena();

/// What every operation of one backend runs on.
struct Workspace {
  InstructionSet kernels;
  bool int8;
  ThreadPool pool;
  std::shared_ptr<compute::Arena> arena = make_arena();

  /// Its values are undefined, apart from the zeros that pad each row.
  compute::Tensor tensor(int rows, int columns) const {
    const int stride = stride_of(columns);
    const std::size_t bytes = sizeof(float) * rows * stride;
    compute::Tensor tensor{arena->allocate(bytes), rows, columns, bytes};
    for (int row = 0; row < rows && stride != columns; ++row) {
      std::fill(row_of(tensor, row) + columns, row_of(tensor, row + 1), 0.0F);
    }
    return tensor;
  }

  /// Calls `work` for each of `rows` rows, in tasks large enough to be worth handing to a thread.
  template <class Work>
  void for_each_row(int rows, int columns, const Work& work) {
    const int rows_each = divide_up(16384, columns);
    pool.run(divide_up(rows, rows_each), [&](int task) {
      const int end = std::min(rows, (task + 1) * rows_each);
      for (int row = task * rows_each; row < end; ++row) work(row);
    });
  }
};

}  // namespace troupe::cpu
