#pragma once

#include "compute/backend.hpp"
#include "cpu/workspace.hpp"

// The operations on caches; `compute::Backend` says what each means.
namespace troupe::cpu {

std::size_t page_bytes(const Workspace& workspace, int layers, int width);

void store(Workspace& workspace, const compute::Tensor& rows, const compute::Tensor* key_bias,
           const compute::CacheView& view);

compute::Tensor attend(Workspace& workspace, const compute::Tensor& rows,
                       const compute::CacheView& view, bool causal);

compute::Tensor attention_weights(Workspace& workspace, const compute::Tensor& rows,
                                  const compute::CacheView& view, int head);

}  // namespace troupe::cpu
