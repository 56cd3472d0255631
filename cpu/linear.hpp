#pragma once

#include "compute/backend.hpp"
#include "cpu/workspace.hpp"

// The operations on packed weights; `compute::Backend` says what each means.
namespace troupe::cpu {

compute::Weights pack_weights(Workspace& workspace, const compute::WeightSource& source);

void add_embeddings(const Workspace& workspace, const compute::Weights& table,
                    const compute::Indices& ids, compute::Tensor& sum);

compute::Tensor linear(Workspace& workspace, const compute::Tensor& input,
                       const compute::Weights& weights, const compute::Fusion& fusion);

}  // namespace troupe::cpu
