#pragma once

#include <cuda_runtime_api.h>

#include <span>

#include "gpu/matrix.hpp"

// Each of these queues one kernel, for the operation of the same name in compute/backend.hpp or a
// part of it. Matrices may have either format. Lengths and pages are read on the card, so a grid
// depends on nothing but the number of rows.
namespace troupe::gpu::kernels {

inline constexpr int largest_head = 128;
inline constexpr int longest_reach = 15;
inline constexpr int widest_lstm = 1024;

void copy(cudaStream_t stream, const Matrix& from, const Matrix& to);
void copy_columns(cudaStream_t stream, const Matrix& part, const Matrix& whole, int first_column);
void gather(cudaStream_t stream, const Matrix& table, const std::int32_t* rows,
            const Matrix& result);
void add_embeddings(cudaStream_t stream, const Matrix& table, const std::int32_t* ids,
                    const Matrix& sum);

void rotate(cudaStream_t stream, const Matrix& rows, const Matrix& rotations, int heads);

struct Norm {
  Matrix gain;
  Matrix bias;
  bool centres = true;
  float epsilon = compute::norm_epsilon;
};
void normalize(cudaStream_t stream, const Matrix& input, const Norm& norm, const Matrix& result);
/// `snake` may be empty.
void normalize_runs(cudaStream_t stream, const Matrix& input, const Norm& norm, const RowRuns& runs,
                    float leak, const Matrix& snake, const Matrix& result);
void pool(cudaStream_t stream, const Matrix& input, const RowRuns& runs,
          compute::Statistic statistic, const Matrix& result);
/// Of the input's first columns, as many as the result has.
void rectify(cudaStream_t stream, const Matrix& input, const Matrix& gain, const Matrix& bias,
             const Matrix& result);

/// What follows a product, in this order.
struct Epilogue {
  Matrix bias;  ///< With no data for none.
  compute::Activation activation = compute::Activation::none;
  Matrix addend;  ///< Likewise. It may be the result.
  Matrix other_addend;
};

/// `result` may be `product` itself.
void finish_product(cudaStream_t stream, const Matrix& product, const Epilogue& epilogue,
                    const Matrix& result);

/// The values that the taps see at each row and place, side by side, so that a convolution is a
/// product.
struct Taps {
  int count;
  int dilation;
  float leak;
  compute::Across across;
};
void spread_taps(cudaStream_t stream, const Matrix& input, const RowRuns& runs, const Taps& taps,
                 const Matrix& result);
void convolve_depthwise(cudaStream_t stream, const Matrix& input, const Matrix& filter,
                        const RowRuns& runs, const compute::Sliding& how, const Matrix& result);
void add(cudaStream_t stream, const Matrix& left, const Matrix& right,
         compute::Activation activation, const Matrix& result);
void multiply_add(cudaStream_t stream, const Matrix& left, const Matrix& right,
                  const Matrix& addend, const Matrix& result);
void step_lstm(cudaStream_t stream, const Matrix& gates, const Matrix& cells, const Matrix& hidden);

struct Recurrence {
  Matrix weights;
  Matrix bias;  ///< With no data for none.
};
void run_two_way_lstm(cudaStream_t stream, const Matrix& gates, const Recurrence& forward,
                      const Recurrence& backward, const RowRuns& runs, const Matrix& result);

void gate(cudaStream_t stream, const Matrix& input, compute::Gate kind, const Matrix& result);
void attend_nearby(cudaStream_t stream, const Matrix& rows, const RowRuns& runs, int heads,
                   int reach, const Matrix& result);

struct RelativePositions {
  Matrix keys;
  Matrix query_bias;
  int heads;
};
void attend_relative(cudaStream_t stream, const Matrix& rows, const RowRuns& runs,
                     const RelativePositions& positions, const Matrix& result);

/// `key_bias` has no data for zeros.
void store(cudaStream_t stream, const Matrix& rows, const Matrix& key_bias,
           const PagedLayer& cache);
/// For sequences of many rows, as in an encoder: tiles of rows share each page, on tensor cores.
void attend_by_tile(cudaStream_t stream, const Matrix& rows, const PagedLayer& cache, bool causal,
                    const Matrix& result);
/// For sequences of a row or a few, as in a decode step, where only reading the cache takes time.
void attend_by_row(cudaStream_t stream, const Matrix& rows, const PagedLayer& cache, bool causal,
                   const Matrix& result);
/// `result` is float32.
void attention_weights(cudaStream_t stream, const Matrix& rows, const PagedLayer& cache, int head,
                       const Matrix& result);

/// Two kernels. `scratch` is of `sum`'s size.
void add_alignment(cudaStream_t stream, const Matrix& weights, const Sequences& sequences,
                   const Matrix& scratch, const Matrix& sum);

/// A kernel for each 128 rows. `samplers` are the host's, and `choices` the card's.
void sample(cudaStream_t stream, const Matrix& logits, const Matrix& masks,
            std::span<const compute::Sampler> samplers, compute::Choice* choices);

}  // namespace troupe::gpu::kernels
