#include "models/lockstep/stack.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "compute/packing.hpp"
#include "models/layers/rotations.hpp"

namespace troupe::lockstep {

using compute::Tensor;

/// The nth row of every run that has one. In a full ring, a row's key overwrites one that the row
/// before it still needs. So attention runs one round at a time, while products take all rows.
struct Stack::Round {
  int first_row;
  int rows;
  compute::Packing written;
  compute::Packing seen;
};

Stack::Stack(const layers::Loader& loader, const StackShape& shape, const Naming& naming,
             int streams)
    : backend_(loader.backend),
      shape_(shape),
      last_norm_(loader.rms_norm(naming.prefix + "norm", shape.width, shape.epsilon)),
      cache_(backend_.make_kv_cache(
          {shape.layers, shape.key_width(), streams * compute::pages_for(shape.window)})),
      pages_(cache_.shape.pages) {
  // Grouped-query attention: the query heads are reordered so that a row of them can be reshaped
  // into several rows as wide as the keys, which then attend as the rows of one sequence.
  const auto regrouped = [&](int at) {
    const int head = at % shape.key_width() / shape.head_size * (shape.heads / shape.key_heads) +
                     at / shape.key_width();
    return head * shape.head_size + at % shape.head_size;
  };
  const int query_width = shape.heads * shape.head_size;
  for (int index = 0; index < shape.layers; ++index) {
    const std::string name = naming.prefix + "layers." + std::to_string(index) + ".";
    const auto part = [&](const char* own, char letter, int outputs) {
      const bool has_bias = naming.biases.find(letter) != std::string::npos;
      return layers::Projection{name + own, outputs,
                                has_bias ? layers::Bias::stored : layers::Bias::none};
    };
    layers_.push_back(
        {loader.rms_norm(name + naming.first_norm, shape.width, shape.epsilon),
         loader.linear({part("self_attn.q_proj", 'q', query_width)}, shape.width,
                       {.output_at = regrouped}),
         loader.linear({part("self_attn.k_proj", 'k', shape.key_width()),
                        part("self_attn.v_proj", 'v', shape.key_width())},
                       shape.width),
         loader.linear({part("self_attn.o_proj", 'o', shape.width)}, query_width,
                       {.input_at = regrouped}),
         {loader.rms_norm(name + naming.second_norm, shape.width, shape.epsilon,
                          naming.factors ? naming.factors(name) : std::vector<float>()),
          loader.linear({part("mlp.gate_proj", 'g', shape.feed_forward),
                         part("mlp.up_proj", 'u', shape.feed_forward)},
                        shape.width),
          layers::FeedForward::Activation::swiglu,
          loader.linear({part("mlp.down_proj", 'd', shape.width)}, shape.feed_forward)}});
  }
}

int Stack::slot_of(std::int64_t position) const {
  if (position < shape_.kept) return static_cast<int>(position);
  return shape_.kept + static_cast<int>((position - shape_.kept) % (shape_.window - shape_.kept));
}

int Stack::room(const KvRing& ring) const {
  if (shape_.dropped == 0) return std::numeric_limits<int>::max();
  const auto free = static_cast<int>(shape_.window - (ring.position - ring.dropped));
  return free > 0 ? free : shape_.dropped;
}

/// Drops positions from a full window. RoPE depends only on distances, so the few kept keys are
/// moved forward instead of all others back. A bias hides the dropped ones until overwritten.
void Stack::roll(KvRing& ring) const {
  constexpr float hidden = -1e4F;
  compute::PackingBuilder leaving;
  for (int i = 0; i < shape_.dropped; ++i)
    leaving.add(1, slot_of(shape_.kept + ring.dropped + i) + 1, *ring.pages);
  ring.dropped += shape_.dropped;
  compute::PackingBuilder staying;
  staying.add(shape_.kept, shape_.kept, *ring.pages);
  std::vector<std::int64_t> positions(shape_.kept);
  std::iota(positions.begin(), positions.end(), ring.dropped);
  std::vector<std::int32_t> all(shape_.kept);
  std::iota(all.begin(), all.end(), 0);

  const compute::Packing left = leaving.upload(backend_);
  const compute::Packing stayed = staying.upload(backend_);
  const Tensor rotations =
      layers::rotations_at(backend_, positions, shape_.head_size, shape_.rope_theta);
  const Tensor biases = backend_.upload(std::vector(shape_.dropped, hidden), shape_.dropped);
  const Tensor zeros = backend_.gather(
      ring.kept_rows.front(), backend_.upload(std::vector<std::int32_t>(shape_.dropped, -1)), 1);
  for (int layer = 0; layer < shape_.layers; ++layer) {
    backend_.store(zeros, &biases, {cache_, left, layer, shape_.key_heads});
    Tensor copy = backend_.gather(ring.kept_rows[layer], backend_.upload(all), 1);
    backend_.rotate(copy, rotations, shape_.key_heads);
    backend_.store(copy, nullptr, {cache_, stayed, layer, shape_.key_heads});
  }
}

Tensor Stack::attend(int layer, const Tensor& queries, const Tensor& pairs,
                     std::span<const Round> rounds) const {
  const int groups = shape_.heads / shape_.key_heads;
  const Tensor grouped = backend_.reshape(queries, shape_.key_width());
  std::vector<Tensor> results;
  results.reserve(rounds.size());
  for (const Round& round : rounds) {
    backend_.store(backend_.slice(pairs, round.first_row, round.rows), nullptr,
                   {cache_, round.written, layer, shape_.key_heads});
    results.push_back(
        backend_.attend(backend_.slice(grouped, round.first_row * groups, round.rows * groups),
                        {cache_, round.seen, layer, shape_.key_heads}, false));
  }
  return backend_.reshape(backend_.concatenate(results), queries.columns);
}

Tensor Stack::run(const Tensor& input, std::span<const Run> runs) const {
  for (const Run& run : runs) {
    if (shape_.dropped > 0 && run.ring.position - run.ring.dropped == shape_.window) roll(run.ring);
  }
  std::vector<Round> rounds;
  std::vector<std::int32_t> sources;             // The input's rows, in the order of rounds.
  std::vector<std::int32_t> places(input.rows);  // The inverse of `sources`.
  std::vector<std::int64_t> positions;
  for (int round = 0; std::ssize(sources) < input.rows; ++round) {
    const auto first_row = static_cast<int>(sources.size());
    compute::PackingBuilder written;
    compute::PackingBuilder seen;
    for (int start = 0; const auto& [ring, rows] : runs) {
      const int source = std::exchange(start, start + rows) + round;
      if (round >= rows) continue;
      places[source] = static_cast<int>(sources.size());
      sources.push_back(source);
      positions.push_back(ring.position + round);
      written.add(1, slot_of(positions.back()) + 1, *ring.pages);
      seen.add(shape_.heads / shape_.key_heads,
               static_cast<int>(std::min<std::int64_t>(positions.back() + 1, shape_.window)),
               *ring.pages);
    }
    rounds.push_back({first_row, static_cast<int>(sources.size()) - first_row,
                      written.upload(backend_), seen.upload(backend_)});
  }

  const Tensor rotations =
      layers::rotations_at(backend_, positions, shape_.head_size, shape_.rope_theta);
  Tensor hidden = backend_.gather(input, backend_.upload(sources), 1);
  for (int index = 0; index < shape_.layers; ++index) {
    const Layer& layer = layers_[index];
    Tensor queries = backend_.linear(hidden, layer.query, {.norm = &layer.attention_norm});
    Tensor pairs = backend_.linear(hidden, layer.key_value, {.norm = &layer.attention_norm});
    for (std::span rest(places); const auto& [ring, rows] : runs) {
      // A first run is a prompt, which is longer than what is kept.
      if (ring.position == 0 && shape_.kept > 0)
        ring.kept_rows.push_back(
            backend_.gather(pairs, backend_.upload(rest.first(shape_.kept)), 1));
      rest = rest.subspan(rows);
    }
    backend_.rotate(queries, rotations, shape_.heads);
    backend_.rotate(pairs, rotations, shape_.key_heads);
    backend_.linear(attend(index, queries, pairs, rounds), layer.output, {.add_to = &hidden});
    layer.feed_forward.add_to(backend_, hidden);
  }
  for (const Run& run : runs) run.ring.position += run.rows;
  return backend_.gather(hidden, backend_.upload(places), 1);
}

}  // namespace troupe::lockstep
