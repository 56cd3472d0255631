#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compute/tensor.hpp"

namespace troupe::compute {

/// Layer normalisation. Both tensors have one row.
struct Norm {
  Tensor gain;
  Tensor bias;
  bool centres = true;  ///< False makes it RMS normalisation, which leaves the mean in.
  float epsilon = norm_epsilon;
};

/// Batch normalisation and then ReLU: max(0, value x gain + bias). Both tensors have one row.
struct Rectifier {
  Tensor gain;
  Tensor bias;
};

/// The steps that are fused around a product, in the order in which they apply.
struct Fusion {
  const Norm* norm = nullptr;
  Activation activation = Activation::none;
  Tensor* add_to = nullptr;  ///< Updated in place, and then also the result.
  /// In place of a norm. The input may then have more columns than the weights, which are not read.
  const Rectifier* rectifier = nullptr;
};

/// Sequences whose rows follow one another in a tensor, with no padding between them.
struct Packing {
  Indices sequences;
  Indices pages;
  int most_rows = 0;
  int most_keys = 0;
  int end_page = 0;  ///< One past the highest of `pages`.
};

/// Sequences that need no KV cache, as a list of `RowRun`s. Rows between runs are never read, and
/// are undefined in a result, so a sequence can be cut shorter without a copy.
struct Runs {
  Indices list;
  int most_rows = 0;
};

/// How a filter is applied.
struct Convolution {
  int dilation = 1;
  float leak = 1;  ///< Negative inputs are first multiplied by this, from 0 to 1.
  std::array<const Tensor*, 2> addends{};    ///< Each is null, or of the result's size.
  Activation activation = Activation::none;  ///< After the addends.
  /// With several places, a row of the input or the result holds each place's channels in turn, and
  /// those are a multiple of 16. The filter's channels are those of `across.taps` places.
  Across across;
};

/// What follows a normalisation, in this order.
struct AfterNorm {
  Activation activation = Activation::none;
  const Tensor* addend = nullptr;
};

/// What follows an instance normalisation, in this order.
struct RunActivation {
  float leak = 1;  ///< Negative values are multiplied by this, from 0 to 1.
  /// Null, or one row with each column's α for the snake activation: x + sin²(αx) / α.
  const Tensor* snake = nullptr;
};

/// Attention that treats the keys within `reach` rows of a query specially.
struct Neighbourhood {
  int heads = 1;
  int reach = 0;

  int offsets() const { return 2 * reach + 1; }
  int width_of(const Tensor& rows) const { return (rows.columns - heads * offsets()) / 3; }
};

/// What attention adds to its scores for the distance from a query to a key, as in Transformer-XL.
struct RelativePositions {
  /// A row for each dimension of each head, and an odd number of columns. The middle column is for
  /// a query's own row, and each next one for a key one row later. No run may reach beyond them.
  Tensor keys;
  Tensor query_bias;  ///< One row, which is added to a query before its product with those keys.
  int heads = 1;
};

/// One layer of a KV cache, and the sequences of a batch in it.
struct KvView {
  const KvCache& cache;
  const Packing& packing;
  int layer = 0;
  int heads = 1;
  /// If not 0, a row of causal attention sees only this many keys: its own and those before it.
  int window = 0;
};

/// Everything that a model asks of a device. One thread calls it at a time. Operations may be
/// queued; those that return host values wait for them. On a CPU, a sequence's results never depend
/// on the other sequences of its batch, or on the number of threads; on a GPU their rounding may.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual Weights load(const WeightSource& source) = 0;
  /// Each row of `source` has the weights of its first tap, then those of its second, and so on.
  virtual Filter load_filter(const WeightSource& source, int taps) = 0;
  /// Gives up some speed where that lets int8 weights have more of their bits. It comes before any
  /// weights are loaded.
  virtual void prefer_fine_weights() {}
  /// If weights, filters and tensors are plain bytes in host memory, which can be saved and used
  /// again, this names all that their layout depends on. Otherwise it is empty.
  virtual std::string packed_layout() const { return ""; }
  virtual Tensor upload(std::span<const float> values, int columns) = 0;
  virtual Indices upload(std::span<const std::int32_t> values) = 0;
  virtual std::vector<float> download(const Tensor& tensor) = 0;
  /// Waits for all queued operations.
  virtual void synchronize() {}

  /// Takes this much from the device now, so that later operations need not ask it for memory.
  virtual void reserve(std::size_t /*bytes*/) {}
  /// Keeps the process's other models from counting on this much more, which is taken as needed.
  virtual void earmark(std::size_t /*bytes*/) {}
  virtual std::size_t weight_bytes(std::size_t parameters) const = 0;
  virtual std::size_t page_bytes(int layers, int width) const = 0;
  /// It takes memory only for the pages up to the highest that has been used.
  virtual KvCache make_kv_cache(const KvCacheShape& shape) = 0;

  /// A view of some rows.
  virtual Tensor slice(const Tensor& tensor, int first_row, int rows) = 0;
  /// The rows of all parts. It may share their memory.
  virtual Tensor concatenate(std::span<const Tensor> parts) = 0;
  /// A view of the same values in rows of `columns`. Both widths must be multiples of 16.
  virtual Tensor reshape(const Tensor& tensor, int columns) = 0;
  /// Each result row is `taps` rows of `table` side by side; index -1 gives zeros.
  virtual Tensor gather(const Tensor& table, const Indices& rows, int taps) = 0;
  /// Writes each row of `part` into that row of `whole`, from `first_column`, a multiple of 16.
  virtual void copy_columns(const Tensor& part, Tensor& whole, int first_column) = 0;
  /// Adds to each row of `sum` the row of `table` that its id names.
  virtual void add_embeddings(const Weights& table, const Indices& ids, Tensor& sum) = 0;

  /// input x weightsᵀ + bias.
  virtual Tensor linear(const Tensor& input, const Weights& weights, const Fusion& fusion) = 0;

  /// Along the rows of each run, centred on the middle tap, with zeros beyond the run's ends.
  virtual Tensor convolve(const Tensor& input, const Filter& filter, const Runs& runs,
                          const Convolution& how) = 0;
  /// Each channel with a filter of its own, centred and with zeros beyond the ends, as `convolve`
  /// is. `filter` has a column for each channel, and a row for each tap, by time and then by place;
  /// its last row is the bias. A row of `input` holds each place's channels in turn, or only one
  /// value for each place, which all channels then read. With several places, the channels are a
  /// multiple of 16. A run's first row is a multiple of the stride, and is divided by it.
  virtual Tensor convolve_depthwise(const Tensor& input, const Tensor& filter, const Runs& runs,
                                    const Sliding& how) = 0;
  virtual Tensor add(const Tensor& left, const Tensor& right, Activation activation) = 0;
  virtual Tensor activate(const Tensor& input, Activation activation) = 0;
  /// left x right + addend, value by value.
  virtual Tensor multiply_add(const Tensor& left, const Tensor& right, const Tensor& addend) = 0;
  /// One step of an LSTM. A row of `gates` has the input, forget, cell and output gates in turn,
  /// before their activations. Updates `cells` in place, and returns the hidden state.
  virtual Tensor step_lstm(const Tensor& gates, Tensor& cells) = 0;
  /// An LSTM along each run, forward and backward, from a state of zeros. A row of `gates` has the
  /// input's share of each direction's gates, and each of `recurrent` gives the hidden state's. A
  /// result has both hidden states.
  virtual Tensor run_two_way_lstm(const Tensor& gates, const std::array<Weights, 2>& recurrent,
                                  const Runs& runs) = 0;
  virtual Tensor normalize(const Tensor& input, const Norm& norm, const AfterNorm& after) = 0;
  /// Instance normalisation: of each column, over the rows of each run. It always centres.
  virtual Tensor normalize_runs(const Tensor& input, const Norm& norm, const Runs& runs,
                                const RunActivation& after) = 0;
  /// A row for each run, with the statistic of each of its columns. These runs may overlap.
  virtual Tensor pool(const Tensor& input, const Runs& runs, Statistic statistic) = 0;
  /// A gated activation: combines the two halves of each row into a row of half the width.
  virtual Tensor gate(const Tensor& input, Gate kind) = 0;
  /// Rotary position embedding (RoPE), in place, for the first `heads` heads of each row. Elements
  /// j and j + size / 2 of a head are rotated as a pair. A row of `rotations` has the cosine for
  /// each j, and then the sine for each j.
  virtual void rotate(Tensor& rows, const Tensor& rotations, int heads) = 0;
  /// Scaled dot-product attention within each run, with relative positions. A row holds its query,
  /// key and value, and then, for each head, a term to add to its product with each key from -reach
  /// to +reach rows away. A result holds the weighted values, and then, for each head, the
  /// attention weights of those nearby keys.
  virtual Tensor attend_nearby(const Tensor& rows, const Runs& runs, const Neighbourhood& near) = 0;
  /// Scaled dot-product attention within each run. A row holds its query, key and value.
  virtual Tensor attend_relative(const Tensor& rows, const Runs& runs,
                                 const RelativePositions& positions) = 0;

  /// Writes each row's key and value, its last 2 x width columns, to the cache. `key_bias` has one
  /// row, with a value for each of those rows to add to every score of that key; null for zeros.
  virtual void store(const Tensor& rows, const Tensor* key_bias, const KvView& view) = 0;
  /// Scaled dot-product attention of each row's query, its first width columns, over its sequence.
  virtual Tensor attend(const Tensor& rows, const KvView& view, bool causal) = 0;
  /// One head's weights in `attend` (not causal): `most_keys` columns, zero past a sequence's keys.
  virtual Tensor attention_weights(const Tensor& rows, const KvView& view, int head) = 0;
  /// For word times: adds a result of `attention_weights` to `sum`. First each column is
  /// standardised over its sequence's rows, and each row is smoothed by a median of seven that is
  /// mirrored at its ends. Only a sequence's first `keys` columns are used.
  virtual void add_alignment(const Tensor& weights, const Packing& packing, Tensor& sum) = 0;

  /// Draws a token from each row of logits. If a row holds a NaN, its logprob is not finite.
  virtual std::vector<Choice> sample(const Tensor& logits, const Tensor& masks,
                                     std::span<const Sampler> samplers) = 0;
};

}  // namespace troupe::compute
