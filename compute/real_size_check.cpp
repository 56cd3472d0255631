#include "compute/real_size_check.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "compute/difference.hpp"
#include "compute/packing.hpp"
#include "compute/reference_backend.hpp"

// The reference would take a minute for these sizes. So the rows of each input repeat, and so do
// the outputs of each matrix, and the reference works out only one period of the result.
namespace troupe::compute {
namespace {

constexpr int real_heads = 20;
constexpr int real_width = 1280;
constexpr int real_feed_forward = 5120;
constexpr int real_vocabulary = 51866;
constexpr int window_rows = 1500;
constexpr int step_rows = 9;

// These are primes, so that a value from the wrong tile, warp or page is not the same value.
constexpr int row_period = 7;
constexpr int output_period = 61;

/// Values that depend on nothing but their number and size.
std::vector<float> fixed_noise(int count, float size) {
  std::minstd_rand random(count);
  std::uniform_real_distribution<float> uniform(-size, size);
  std::vector<float> values(count);
  for (float& value : values) value = uniform(random);
  return values;
}

/// Fills `values` with copies of `period`, from its value `first` on.
void fill_repeating(std::span<const float> period, std::size_t first, std::span<float> values) {
  for (first %= period.size(); !values.empty(); first = 0) {
    const std::size_t count = std::min(values.size(), period.size() - first);
    std::copy_n(&period[first], count, values.begin());
    values = values.subspan(count);
  }
}

Tensor repeating_rows(Backend& backend, int rows, int columns) {
  std::vector<std::int32_t> order(rows);
  for (int row = 0; row < rows; ++row) order[row] = row % row_period;
  return backend.gather(backend.upload(fixed_noise(row_period * columns, 2), columns),
                        backend.upload(order), 1);
}

/// With `as_residual`, the product is added to a residual stream; otherwise it has a norm and GELU.
Tensor repeating_product(Backend& backend, int rows, int inputs, int outputs, bool as_residual) {
  const auto matrix =
      fixed_noise(output_period * inputs, 2 / std::sqrt(static_cast<float>(inputs)));
  const auto read = [&](std::size_t first_row, std::span<float> values) {
    fill_repeating(matrix, first_row * inputs, values);
  };
  std::vector<float> bias(outputs);
  fill_repeating(fixed_noise(output_period, 1), 0, bias);
  const Weights weights = backend.load({outputs, inputs, read, bias});
  const Tensor input = repeating_rows(backend, rows, inputs);
  if (as_residual) {
    Tensor sum = backend.gather(backend.upload(bias, outputs),
                                backend.upload(std::vector<std::int32_t>(rows)), 1);
    return backend.linear(input, weights, {.add_to = &sum});
  }
  const Norm norm{backend.upload(fixed_noise(inputs, 1), inputs),
                  backend.upload(fixed_noise(inputs, 0.5F), inputs)};
  return backend.linear(input, weights, {.norm = &norm, .activation = Activation::gelu});
}

/// The attention of `rows` queries over a window's keys, which all differ. In a step, each query is
/// a sequence of its own.
Tensor repeating_attention(Backend& backend, int rows, bool is_step) {
  std::vector<std::int32_t> pages(pages_for(window_rows));
  std::iota(pages.rbegin(), pages.rend(), 0);
  const KvCache cache = backend.make_kv_cache({1, real_width, pages_for(window_rows)});
  PackingBuilder keys;
  keys.add(window_rows, window_rows, pages);
  const Tensor bias = backend.upload(fixed_noise(window_rows, 2), window_rows);
  backend.store(backend.upload(fixed_noise(window_rows * 2 * real_width, 2), 2 * real_width), &bias,
                {cache, keys.upload(backend), 0, real_heads});
  PackingBuilder queries;
  for (int i = 0; i < (is_step ? rows : 1); ++i)
    queries.add(is_step ? 1 : rows, window_rows, pages);
  return backend.attend(repeating_rows(backend, rows, real_width),
                        {cache, queries.upload(backend), 0, real_heads}, false);
}

/// The likeliest token of each row, as a column.
Tensor repeating_tokens(Backend& backend, int rows) {
  const Tensor mask = backend.upload(std::vector<float>(real_vocabulary), real_vocabulary);
  std::vector<float> tokens;
  for (const Choice& choice : backend.sample(repeating_rows(backend, rows, real_vocabulary), mask,
                                             std::vector<Sampler>(rows))) {
    tokens.push_back(static_cast<float>(choice.token));
  }
  return backend.upload(tokens, 1);
}

struct RealSizeCase {
  const char* operation;
  float tolerance;
  int rows;
  int outputs;  ///< Only for a product.
  std::function<Tensor(Backend&, int rows, int outputs)> run;
};

std::vector<RealSizeCase> real_size_cases(const Tolerance& tolerance) {
  const auto product = [](int inputs, bool as_residual) {
    return [=](Backend& backend, int rows, int outputs) {
      return repeating_product(backend, rows, inputs, outputs, as_residual);
    };
  };
  const auto attention = [](bool is_step) {
    return [=](Backend& backend, int rows, int /*outputs*/) {
      return repeating_attention(backend, rows, is_step);
    };
  };
  const auto tokens = [](Backend& backend, int rows, int /*outputs*/) {
    return repeating_tokens(backend, rows);
  };
  return {
      {"a step's linear", tolerance.products, step_rows, real_width,
       product(real_feed_forward, true)},
      {"a step's attend", tolerance.attention, step_rows, 0, attention(true)},
      {"a step's logits", tolerance.products, step_rows, real_vocabulary,
       product(real_width, false)},
      {"a step's sample", 0, step_rows, 0, tokens},
      {"a window's fused linear", tolerance.products, window_rows, real_feed_forward,
       product(real_width, false)},
      {"a window's linear", tolerance.products, window_rows, real_width,
       product(real_feed_forward, true)},
      {"a window's attend", tolerance.attention, window_rows, 0, attention(false)},
  };
}

}  // namespace

std::optional<std::string> compare_at_real_sizes(Backend& backend, const Tolerance& tolerance) {
  const auto reference = make_reference_backend();
  for (const auto& [operation, allowed, rows, outputs, run] : real_size_cases(tolerance)) {
    const Tensor got = run(backend, rows, outputs);
    const Tensor period = run(*reference, row_period, output_period);
    std::vector<float> expected(static_cast<std::size_t>(rows) * got.columns);
    for (int row = 0; row < rows; ++row) {
      fill_repeating(reference->download(reference->slice(period, row % row_period, 1)), 0,
                     std::span(expected).subspan(row * got.columns, got.columns));
    }
    if (auto line = difference({operation, backend.download(got), allowed},
                               {operation, std::move(expected)})) {
      return line;
    }
  }
  return std::nullopt;
}

}  // namespace troupe::compute
