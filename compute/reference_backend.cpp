#include "compute/reference_backend.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>
#include <numbers>
#include <numeric>

#include "compute/median.hpp"
#include "compute/packing.hpp"

namespace troupe::compute {
namespace {

std::shared_ptr<void> zeros(std::size_t count) {
  auto values = std::make_shared<std::vector<float>>(count);
  return {values, values->data()};
}

Tensor zeros(int rows, int columns) {
  return {zeros(static_cast<std::size_t>(rows) * columns), rows, columns};
}

std::span<float> row_of(const std::shared_ptr<void>& memory, std::size_t row, std::size_t width) {
  return {static_cast<float*>(memory.get()) + row * width, width};
}

std::span<float> row_of(const Tensor& tensor, int row) {
  return row_of(tensor.memory, row, tensor.columns);
}

/// An output's weights, and then its bias.
std::span<float> row_of(const Weights& weights, int output) {
  return row_of(weights.memory, output, weights.inputs + 1);
}

/// A position's key, value and key bias.
std::span<float> entry_of(const KvView& view, const PackedSequence& sequence, int position) {
  const auto& shape = view.cache.shape;
  const int page =
      host_indices(view.packing.pages)[sequence.first_page + position / page_positions];
  const int entry = (page * shape.layers + view.layer) * page_positions + position % page_positions;
  return row_of(view.cache.memory, entry, 2 * shape.width + 1);
}

double dot(std::span<const float> left, std::span<const float> right) {
  double sum = 0;
  for (std::size_t i = 0; i < left.size(); ++i) sum += static_cast<double>(left[i]) * right[i];
  return sum;
}

std::vector<double> softmax(std::vector<double> scores, double temperature = 1) {
  const double highest = std::ranges::max(scores);
  for (double& score : scores) score = std::exp((score - highest) / temperature);
  const double sum = std::accumulate(scores.begin(), scores.end(), 0.0);
  for (double& score : scores) score /= sum;
  return scores;
}

void normalize_row(std::span<float> values, const Norm& norm) {
  const auto count = static_cast<double>(values.size());
  const double mean = norm.centres ? std::accumulate(values.begin(), values.end(), 0.0) / count : 0;
  double variance = 0;
  for (const float value : values) variance += (value - mean) * (value - mean) / count;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double unit = (values[i] - mean) / std::sqrt(variance + norm.epsilon);
    values[i] = static_cast<float>(unit * row_of(norm.gain, 0)[i] + row_of(norm.bias, 0)[i]);
  }
}

double sigmoid(double value) { return 1 / (1 + std::exp(-value)); }

float activated(double value, Activation activation) {
  if (activation == Activation::gelu) value *= (1 + std::erf(value / std::numbers::sqrt2)) / 2;
  if (activation == Activation::relu) value = std::max(value, 0.0);
  if (activation == Activation::silu) value *= sigmoid(value);
  if (activation == Activation::leaky_relu && value < 0) value *= leaky_relu_slope;
  if (activation == Activation::elu && value < 0) value = std::expm1(value);
  if (activation == Activation::gelu_tanh) {
    const double cubic = value + 0.044715 * value * value * value;
    value *= (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * cubic)) / 2;
  }
  return static_cast<float>(value);
}

float gated(double first, double second, Gate kind) {
  if (kind == Gate::silu_times_plain) return static_cast<float>(first * sigmoid(first) * second);
  if (kind == Gate::tanh_times_sigmoid) first = std::tanh(first);
  return static_cast<float>(first * sigmoid(second));
}

/// One result of a depthwise convolution, whose middle tap is on that row of the run and that
/// place.
float depthwise_at(const Tensor& input, const Tensor& filter, const RowRun& run, const Sliding& how,
                   int row, int place, int channel) {
  const int channels = input.columns / how.width;
  double sum = row_of(filter, filter.rows - 1)[channel];
  for (int tap = 0; tap < how.time_taps * how.width_taps; ++tap) {
    const int seen_row = row + tap / how.width_taps - how.time_taps / 2;
    const int seen_place = place + tap % how.width_taps - how.width_taps / 2;
    if (seen_row < 0 || seen_row >= run.rows || seen_place < 0 || seen_place >= how.width) continue;
    sum += static_cast<double>(row_of(filter, tap)[channel]) *
           row_of(input, run.first_row + seen_row)[seen_place * channels + channel % channels];
  }
  return activated(sum, how.activation);
}

void attend_relative_head(const Tensor& rows, const RowRun& run, int row,
                          const RelativePositions& positions, int head, std::span<float> result) {
  const int width = rows.columns / 3;
  const int size = width / positions.heads;
  const auto at = [&](int of_row, int column) -> double {
    return row_of(rows, run.first_row + of_row)[column];
  };
  std::vector<double> scores(run.rows);
  for (int i = head * size; i < (head + 1) * size; ++i) {
    const double biased = at(row, i) + row_of(positions.query_bias, 0)[i];
    const auto by_key = row_of(positions.keys, i).subspan(positions.keys.columns / 2 - row);
    for (int key = 0; key < run.rows; ++key)
      scores[key] += at(row, i) * at(key, width + i) + biased * by_key[key];
  }
  const auto weights = softmax(scores, std::sqrt(size));
  for (int i = head * size; i < (head + 1) * size; ++i) {
    double sum = 0;
    for (int key = 0; key < run.rows; ++key) sum += weights[key] * at(key, 2 * width + i);
    result[i] = static_cast<float>(sum);
  }
}

/// The values that the taps see, when the middle one is on that row of the run and that place.
std::vector<float> under_taps(const Tensor& input, const RowRun& run, int row, int place, int taps,
                              const Convolution& how) {
  const int channels = input.columns / how.across.places;
  const int left = (place - how.across.taps / 2) * channels;
  std::vector<float> values;
  for (int tap = 0; tap < taps; ++tap) {
    const int seen = row + (tap - taps / 2) * how.dilation;
    for (int column = left; column < left + how.across.taps * channels; ++column) {
      const bool is_inside = seen >= 0 && seen < run.rows && column >= 0 && column < input.columns;
      const float value = is_inside ? row_of(input, run.first_row + seen)[column] : 0;
      values.push_back(value < 0 ? value * how.leak : value);
    }
  }
  return values;
}

double statistic_of(const Tensor& input, const RowRun& run, int column, Statistic statistic) {
  std::vector<double> values(run.rows);
  for (int row = 0; row < run.rows; ++row) {
    const double value = row_of(input, run.first_row + row)[column];
    values[row] = statistic == Statistic::highest_magnitude ? std::abs(value) : value;
  }
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / run.rows;
  if (statistic == Statistic::mean) return mean;
  if (statistic != Statistic::deviation) return std::ranges::max(values);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return std::sqrt(squares / std::max(run.rows - 1, 1));
}

void rectify_row(std::span<float> values, const Rectifier& rectifier) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double scaled = static_cast<double>(values[i]) * row_of(rectifier.gain, 0)[i];
    values[i] = activated(scaled + row_of(rectifier.bias, 0)[i], Activation::relu);
  }
}

void attend_nearby_head(const Tensor& rows, const RowRun& run, int row, const Neighbourhood& near,
                        int head, std::span<float> result) {
  const int width = near.width_of(rows);
  const int size = width / near.heads;
  const auto part = [&](int of_row, int third) {
    return row_of(rows, run.first_row + of_row).subspan(third * width + head * size, size);
  };
  const auto is_near = [&](int key) { return std::abs(key - row) <= near.reach; };
  const auto place_of = [&](int key) { return head * near.offsets() + near.reach + key - row; };
  std::vector<double> scores(run.rows);
  for (int key = 0; key < run.rows; ++key) {
    scores[key] = dot(part(row, 0), part(key, 1));
    if (is_near(key)) scores[key] += row_of(rows, run.first_row + row)[3 * width + place_of(key)];
  }
  const auto weights = softmax(scores, std::sqrt(size));
  for (int key = 0; key < run.rows; ++key) {
    for (int i = 0; i < size; ++i)
      result[head * size + i] += static_cast<float>(weights[key] * part(key, 2)[i]);
    if (is_near(key)) result[width + place_of(key)] = static_cast<float>(weights[key]);
  }
}

std::vector<double> head_weights(std::span<const float> row, const KvView& view,
                                 const PackedSequence& sequence, int head, int keys) {
  const int size = view.cache.shape.width / view.heads;
  std::vector<double> scores(keys);
  for (int key = 0; key < keys; ++key) {
    const auto entry = entry_of(view, sequence, key);
    scores[key] = dot(row.subspan(head * size, size), entry.subspan(head * size)) / std::sqrt(size);
    scores[key] += entry.back();
    if (view.window > 0 && key < keys - view.window)
      scores[key] = -std::numeric_limits<double>::infinity();
  }
  return softmax(scores);
}

int draw(const std::vector<double>& probabilities, double uniform) {
  int token = 0;
  for (int candidate = 0; candidate < std::ssize(probabilities) && uniform >= 0; ++candidate) {
    if (probabilities[candidate] > 0) token = candidate;
    uniform -= probabilities[candidate];
  }
  return token;
}

/// A weight's distance from its column's mean, in standard deviations.
double standardised(const Tensor& weights, const PackedSequence& sequence, int row, int column) {
  const auto at = [&](int i) -> double { return row_of(weights, sequence.first_row + i)[column]; };
  double mean = 0;
  double variance = 0;
  for (int i = 0; i < sequence.rows; ++i) mean += at(i) / sequence.rows;
  for (int i = 0; i < sequence.rows; ++i) variance += std::pow(at(i) - mean, 2) / sequence.rows;
  return variance > 0 ? (at(row) - mean) / std::sqrt(variance) : 0;
}

class ReferenceBackend final : public Backend {
 public:
  Weights load(const WeightSource& source) override {
    Weights weights{zeros(source.outputs, source.inputs + 1).memory, source.outputs, source.inputs};
    for (int output = 0; output < source.outputs; ++output) {
      source.read(output, row_of(weights, output).first(source.inputs));
      if (!source.bias.empty()) row_of(weights, output).back() = source.bias[output];
    }
    return weights;
  }

  Filter load_filter(const WeightSource& source, int taps) override {
    return {load(source).memory, source.outputs, source.inputs / taps, taps};
  }

  Tensor upload(std::span<const float> values, int columns) override {
    Tensor tensor = zeros(static_cast<int>(values.size() / columns), columns);
    std::ranges::copy(values, row_of(tensor, 0).data());
    return tensor;
  }

  Indices upload(std::span<const std::int32_t> values) override { return host_copy(values); }

  std::vector<float> download(const Tensor& tensor) override {
    return {row_of(tensor, 0).data(), row_of(tensor, tensor.rows).data()};
  }

  std::size_t weight_bytes(std::size_t parameters) const override {
    return parameters * sizeof(float);
  }

  std::size_t page_bytes(int layers, int width) const override {
    return sizeof(float) * layers * page_positions * (2 * width + 1);
  }

  KvCache make_kv_cache(const KvCacheShape& shape) override {
    return {zeros(shape.pages * page_bytes(shape.layers, shape.width) / sizeof(float)), shape};
  }

  Tensor slice(const Tensor& tensor, int first_row, int rows) override {
    return {{tensor.memory, row_of(tensor, first_row).data()}, rows, tensor.columns};
  }

  Tensor concatenate(std::span<const Tensor> parts) override {
    std::vector<float> values;
    for (const Tensor& part : parts) std::ranges::copy(download(part), std::back_inserter(values));
    return upload(values, parts.front().columns);
  }

  Tensor reshape(const Tensor& tensor, int columns) override {
    return {tensor.memory, tensor.rows * tensor.columns / columns, columns};
  }

  Tensor gather(const Tensor& table, const Indices& rows, int taps) override {
    Tensor result = zeros(rows.size / taps, table.columns * taps);
    for (int at = 0; at < rows.size; ++at) {
      const int row = host_indices(rows)[at];
      if (row < 0) continue;
      std::ranges::copy(row_of(table, row), row_of(result.memory, at, table.columns).data());
    }
    return result;
  }

  void copy_columns(const Tensor& part, Tensor& whole, int first_column) override {
    for (int row = 0; row < part.rows; ++row)
      std::ranges::copy(row_of(part, row), &row_of(whole, row)[first_column]);
  }

  void add_embeddings(const Weights& table, const Indices& ids, Tensor& sum) override {
    for (int row = 0; row < sum.rows; ++row) {
      const auto embedding = row_of(table, host_indices(ids)[row]);
      for (int i = 0; i < sum.columns; ++i) row_of(sum, row)[i] += embedding[i];
    }
  }

  Tensor linear(const Tensor& input, const Weights& weights, const Fusion& fusion) override {
    Tensor result = fusion.add_to ? *fusion.add_to : zeros(input.rows, weights.outputs);
    for (int row = 0; row < input.rows; ++row) {
      std::vector<float> values = download(slice(input, row, 1));
      if (fusion.norm) normalize_row(values, *fusion.norm);
      values.resize(weights.inputs);
      if (fusion.rectifier) rectify_row(values, *fusion.rectifier);
      for (int output = 0; output < weights.outputs; ++output) {
        const double value = dot(values, row_of(weights, output)) + row_of(weights, output).back();
        row_of(result, row)[output] += activated(value, fusion.activation);
      }
    }
    return result;
  }

  Tensor convolve(const Tensor& input, const Filter& filter, const Runs& runs,
                  const Convolution& how) override {
    const Weights weights{filter.memory, filter.outputs, filter.taps * filter.channels};
    const int places = after_stride(how.across.places, how.across.stride);
    Tensor result = zeros(input.rows, places * filter.outputs);
    for (const RowRun& run : host_runs(runs)) {
      for (int at = 0; at < run.rows * places; ++at) {
        const int row = run.first_row + at / places;
        const auto values =
            under_taps(input, run, at / places, at % places * how.across.stride, filter.taps, how);
        for (int output = 0; output < filter.outputs; ++output) {
          const int column = at % places * filter.outputs + output;
          double sum = dot(values, row_of(weights, output)) + row_of(weights, output).back();
          for (const Tensor* addend : how.addends) sum += addend ? row_of(*addend, row)[column] : 0;
          row_of(result, row)[column] = activated(sum, how.activation);
        }
      }
    }
    return result;
  }

  Tensor convolve_depthwise(const Tensor& input, const Tensor& filter, const Runs& runs,
                            const Sliding& how) override {
    Tensor result = zeros(after_stride(input.rows, how.stride),
                          after_stride(how.width, how.stride) * filter.columns);
    for (const RowRun& run : host_runs(runs)) {
      for (int row = 0; row < run.rows; row += how.stride) {
        const auto results = row_of(result, (run.first_row + row) / how.stride);
        for (int i = 0; i < result.columns; ++i) {
          results[i] = depthwise_at(input, filter, run, how, row, i / filter.columns * how.stride,
                                    i % filter.columns);
        }
      }
    }
    return result;
  }

  Tensor add(const Tensor& left, const Tensor& right, Activation activation) override {
    std::vector<float> sums = download(left);
    std::ranges::transform(sums, download(right), sums.begin(),
                           [=](double a, double b) { return activated(a + b, activation); });
    return upload(sums, left.columns);
  }

  Tensor activate(const Tensor& input, Activation activation) override {
    return add(input, zeros(input.rows, input.columns), activation);
  }

  Tensor multiply_add(const Tensor& left, const Tensor& right, const Tensor& addend) override {
    std::vector<float> products = download(left);
    std::ranges::transform(products, download(right), products.begin(), std::multiplies());
    return add(upload(products, left.columns), addend, Activation::none);
  }

  Tensor step_lstm(const Tensor& gates, Tensor& cells) override {
    Tensor hidden = zeros(cells.rows, cells.columns);
    for (int row = 0; row < cells.rows; ++row) {
      for (int i = 0; i < cells.columns; ++i) {
        const auto gate = [&](int which) { return row_of(gates, row)[which * cells.columns + i]; };
        float& cell = row_of(cells, row)[i];
        cell = gated(cell, gate(1), Gate::plain_times_sigmoid) +
               gated(gate(2), gate(0), Gate::tanh_times_sigmoid);
        row_of(hidden, row)[i] = gated(cell, gate(3), Gate::tanh_times_sigmoid);
      }
    }
    return hidden;
  }

  Tensor run_two_way_lstm(const Tensor& gates, const std::array<Weights, 2>& recurrent,
                          const Runs& runs) override {
    const int width = recurrent[0].inputs;
    Tensor result = zeros(gates.rows, 2 * width);
    for (const RowRun& run : host_runs(runs)) {
      for (const int way : {0, 1}) {
        Tensor hidden = zeros(1, width);
        Tensor cells = zeros(1, width);
        for (int step = 0; step < run.rows; ++step) {
          const int row = run.first_row + (way == 0 ? step : run.rows - 1 - step);
          Tensor sums = upload(row_of(gates, row).subspan(way * 4 * width, 4 * width), 4 * width);
          hidden = step_lstm(linear(hidden, recurrent[way], {.add_to = &sums}), cells);
          std::ranges::copy(row_of(hidden, 0), &row_of(result, row)[way * width]);
        }
      }
    }
    return result;
  }

  Tensor normalize_runs(const Tensor& input, const Norm& norm, const Runs& runs,
                        const RunActivation& after) override {
    Tensor result = zeros(input.rows, input.columns);
    for (const RowRun& run : host_runs(runs)) {
      for (int i = 0; i < input.columns; ++i) {
        const double mean = statistic_of(input, run, i, Statistic::mean);
        const double variance = std::pow(statistic_of(input, run, i, Statistic::deviation), 2) *
                                (run.rows - 1) / run.rows;
        for (int row = run.first_row; row < run.first_row + run.rows; ++row) {
          const double unit = (row_of(input, row)[i] - mean) / std::sqrt(variance + norm.epsilon);
          double value = unit * row_of(norm.gain, 0)[i] + row_of(norm.bias, 0)[i];
          if (value < 0) value *= after.leak;
          const double alpha = after.snake != nullptr ? row_of(*after.snake, 0)[i] : 0;
          if (alpha != 0) value += std::pow(std::sin(alpha * value), 2) / alpha;
          row_of(result, row)[i] = static_cast<float>(value);
        }
      }
    }
    return result;
  }

  Tensor pool(const Tensor& input, const Runs& runs, Statistic statistic) override {
    std::vector<float> values;
    for (const RowRun& run : host_runs(runs)) {
      for (int i = 0; i < input.columns; ++i)
        values.push_back(static_cast<float>(statistic_of(input, run, i, statistic)));
    }
    return upload(values, input.columns);
  }

  Tensor normalize(const Tensor& input, const Norm& norm, const AfterNorm& after) override {
    Tensor result = upload(download(input), input.columns);
    for (int row = 0; row < input.rows; ++row) {
      const auto values = row_of(result, row);
      normalize_row(values, norm);
      for (int i = 0; i < input.columns; ++i) {
        values[i] = activated(values[i], after.activation);
        if (after.addend) values[i] += row_of(*after.addend, row)[i];
      }
    }
    return result;
  }

  Tensor gate(const Tensor& input, Gate kind) override {
    Tensor result = zeros(input.rows, input.columns / 2);
    for (int row = 0; row < input.rows; ++row) {
      const auto values = row_of(input, row);
      for (int i = 0; i < result.columns; ++i)
        row_of(result, row)[i] = gated(values[i], values[result.columns + i], kind);
    }
    return result;
  }

  void rotate(Tensor& rows, const Tensor& rotations, int heads) override {
    const int half = rotations.columns / 2;
    for (int row = 0; row < rows.rows; ++row) {
      for (int at = 0; at < heads * half; ++at) {
        const auto pair = row_of(rows, row).subspan(at / half * rotations.columns + at % half);
        const auto rotation = row_of(rotations, row).subspan(at % half);
        const auto turned =
            std::complex(pair[0], pair[half]) * std::complex(rotation[0], rotation[half]);
        pair[0] = turned.real();
        pair[half] = turned.imag();
      }
    }
  }

  Tensor attend_nearby(const Tensor& rows, const Runs& runs, const Neighbourhood& near) override {
    Tensor result = zeros(rows.rows, rows.columns - 2 * near.width_of(rows));
    for (const RowRun& run : host_runs(runs)) {
      for (int row = 0; row < run.rows; ++row) {
        for (int head = 0; head < near.heads; ++head)
          attend_nearby_head(rows, run, row, near, head, row_of(result, run.first_row + row));
      }
    }
    return result;
  }

  Tensor attend_relative(const Tensor& rows, const Runs& runs,
                         const RelativePositions& positions) override {
    Tensor result = zeros(rows.rows, rows.columns / 3);
    for (const RowRun& run : host_runs(runs)) {
      for (int row = 0; row < run.rows; ++row) {
        for (int head = 0; head < positions.heads; ++head)
          attend_relative_head(rows, run, row, positions, head,
                               row_of(result, run.first_row + row));
      }
    }
    return result;
  }

  void store(const Tensor& rows, const Tensor* key_bias, const KvView& view) override {
    for (const auto& sequence : host_sequences(view.packing)) {
      for (int i = 0; i < sequence.rows; ++i) {
        const int row = sequence.first_row + i;
        const auto entry = entry_of(view, sequence, sequence.keys - sequence.rows + i);
        std::ranges::copy(row_of(rows, row).last(entry.size() - 1), entry.data());
        entry.back() = key_bias ? row_of(*key_bias, 0)[row] : 0;
      }
    }
  }

  Tensor attend(const Tensor& rows, const KvView& view, bool causal) override {
    const int width = view.cache.shape.width;
    const int size = width / view.heads;
    Tensor result = zeros(rows.rows, width);
    for (const auto& sequence : host_sequences(view.packing)) {
      for (int i = 0; i < sequence.rows; ++i) {
        const int row = sequence.first_row + i;
        const int keys = causal ? sequence.keys - sequence.rows + i + 1 : sequence.keys;
        for (int head = 0; head < view.heads; ++head) {
          const auto weights = head_weights(row_of(rows, row), view, sequence, head, keys);
          const auto sums = row_of(result, row).subspan(head * size, size);
          for (int key = 0; key < keys; ++key) {
            const auto value = entry_of(view, sequence, key).subspan(width + head * size);
            std::ranges::transform(sums, value, sums.begin(), [&](float sum, float part) {
              return static_cast<float>(sum + weights[key] * part);
            });
          }
        }
      }
    }
    return result;
  }

  Tensor attention_weights(const Tensor& rows, const KvView& view, int head) override {
    Tensor result = zeros(rows.rows, view.packing.most_keys);
    for (const auto& sequence : host_sequences(view.packing)) {
      for (int row = sequence.first_row; row < sequence.first_row + sequence.rows; ++row) {
        std::ranges::copy(head_weights(row_of(rows, row), view, sequence, head, sequence.keys),
                          row_of(result, row).data());
      }
    }
    return result;
  }

  void add_alignment(const Tensor& weights, const Packing& packing, Tensor& sum) override {
    for (const auto& sequence : host_sequences(packing)) {
      for (int row = 0; row < sequence.rows; ++row) {
        for (int column = 0; column < sequence.keys; ++column) {
          std::vector<double> near;
          for (int at = column - median_reach; at <= column + median_reach; ++at) {
            near.push_back(standardised(weights, sequence, row, mirrored(at, sequence.keys)));
          }
          std::ranges::sort(near);
          row_of(sum, sequence.first_row + row)[column] += static_cast<float>(near[median_reach]);
        }
      }
    }
  }

  std::vector<Choice> sample(const Tensor& logits, const Tensor& masks,
                             std::span<const Sampler> samplers) override {
    std::vector<Choice> choices;
    for (int row = 0; row < logits.rows; ++row) {
      const Sampler& sampler = samplers[row];
      std::vector<double> scores(row_of(logits, row).begin(), row_of(logits, row).end());
      const auto unmasked = softmax(scores);
      double allowed = 0;
      for (int token = 0; token < logits.columns; ++token) {
        scores[token] += row_of(masks, sampler.mask)[token];
        if (std::isfinite(scores[token])) allowed += unmasked[token];
      }
      const int token = sampler.temperature > 0
                            ? draw(softmax(scores, sampler.temperature), sampler.uniform)
                            : static_cast<int>(std::ranges::max_element(scores) - scores.begin());
      choices.push_back({token, static_cast<float>(std::log(softmax(scores)[token])),
                         static_cast<float>(allowed),
                         static_cast<float>(unmasked[sampler.watched_token])});
    }
    return choices;
  }
};

}  // namespace

std::unique_ptr<Backend> make_reference_backend() { return std::make_unique<ReferenceBackend>(); }

}  // namespace troupe::compute
