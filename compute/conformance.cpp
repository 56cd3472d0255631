#include "compute/conformance.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>

#include "compute/difference.hpp"
#include "compute/packing.hpp"
#include "compute/reference_backend.hpp"

namespace troupe::compute {
namespace {

constexpr float copy_tolerance = 1e-3F;

using Result = OperationResult;

/// Moves the sampler's random number to the middle of a likely token's share. Near the edge of a
/// share, which in a real vocabulary is never far, rounding alone could give the next token.
void aim_at_a_likely_token(Sampler& sampler, std::span<const float> logits,
                           std::span<const float> mask) {
  std::vector<double> weights(logits.size());
  for (std::size_t token = 0; token < weights.size(); ++token)
    weights[token] = std::exp((logits[token] + mask[token]) / sampler.temperature);
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  const double likely = std::ranges::max(weights) / 4;
  const double wanted = sampler.uniform * total;
  double before = 0;
  for (const double weight : weights) {
    if (weight >= likely) sampler.uniform = static_cast<float>((before + weight / 2) / total);
    before += weight;
    if (weight >= likely && before > wanted) return;
  }
}

/// Gives one backend the trial's inputs, which depend on the seed alone, and keeps its results.
class TrialRun {
 public:
  TrialRun(Backend& backend, const Tolerance& tolerance, const Trial& trial)
      : backend_(backend),
        tolerance_(tolerance),
        trial_(trial),
        random_(trial.seed),
        width_(trial.heads * trial.head_size),
        rows_(std::accumulate(trial.sequence_rows.begin(), trial.sequence_rows.end(), 0)) {}

  std::vector<Result> run() {
    copies();
    products();
    extreme_product();
    reused_products();
    convolutions();
    row_functions();
    depthwise_convolutions();
    lstm_step();
    nearby_attention();
    relative_attention();
    attention();
    alignment();
    sampling();
    sampling_of_no_numbers();
    rectified_product();
    convolution_across();
    two_way_lstm();
    column_statistics();
    exact_product();
    value_functions();
    long_runs();
    return std::move(results_);
  }

 private:
  std::vector<float> noise(int count, float size = 1) {
    std::uniform_real_distribution<float> uniform(-size, size);
    std::vector<float> values(count);
    for (float& value : values) value = uniform(random_);
    return values;
  }

  Tensor noise_tensor(int rows, int columns, float size = 1) {
    return backend_.upload(noise(rows * columns, size), columns);
  }

  Indices random_indices(int count, int lowest, int highest) {
    std::uniform_int_distribution<std::int32_t> uniform(lowest, highest);
    std::vector<std::int32_t> values(count);
    for (auto& value : values) value = uniform(random_);
    return backend_.upload(values);
  }

  void keep(const char* operation, const Tensor& tensor, float tolerance) {
    results_.push_back({operation, backend_.download(tensor), tolerance});
  }

  void copies() {
    const Tensor table = noise_tensor(rows_ + 2, width_);
    keep("gather", backend_.gather(table, random_indices(rows_ * 3, -1, rows_ + 1), 3),
         copy_tolerance);
    const std::array parts{backend_.slice(table, 2, rows_), backend_.slice(table, 1, 1)};
    keep("slice and concatenate", backend_.concatenate(parts), copy_tolerance);
    const std::array neighbours{backend_.slice(table, 1, 1), backend_.slice(table, 2, rows_)};
    keep("concatenate of neighbours", backend_.concatenate(neighbours), copy_tolerance);
  }

  void products() {
    const auto matrix =
        noise(trial_.outputs * width_, 3.0F / std::sqrt(static_cast<float>(width_)));
    const Weights weights = backend_.load(source_of(matrix, width_, noise(trial_.outputs)));
    const Norm norm{noise_tensor(1, width_), noise_tensor(1, width_)};
    Tensor input = noise_tensor(rows_, width_);
    Tensor sum = noise_tensor(rows_, trial_.outputs);
    keep("linear", backend_.linear(input, weights, {}), tolerance_.products);
    backend_.linear(input, weights, {&norm, Activation::gelu, &sum});
    keep("fused linear", sum, tolerance_.products);
    keep("linear and ReLU", backend_.linear(input, weights, {.activation = Activation::relu}),
         tolerance_.products);
    keep("linear and SiLU", backend_.linear(input, weights, {.activation = Activation::silu}),
         tolerance_.products);
    Tensor embeddings = noise_tensor(rows_, width_, 0.01F);
    backend_.add_embeddings(weights, random_indices(rows_, 0, trial_.outputs - 1), embeddings);
    keep("add_embeddings", embeddings, tolerance_.products);
  }

  /// Every factor at the end of its range, where integer sums would saturate.
  void extreme_product() {
    std::vector<float> matrix(trial_.outputs * width_, 1);
    std::fill_n(matrix.begin(), width_, -1);
    const Tensor input = backend_.upload(std::vector<float>(width_, 1), width_);
    keep("linear at the extremes",
         backend_.linear(input, backend_.load(source_of(matrix, width_, {})), {}),
         tolerance_.products);
  }

  void exact_product() {
    const int outputs = std::min(trial_.outputs, 200);
    const auto matrix = noise(outputs * width_, 3.0F / std::sqrt(static_cast<float>(width_)));
    WeightSource source = source_of(matrix, width_, noise(outputs));
    source.is_exact = true;
    const Weights weights = backend_.load(source);
    const Norm norm{noise_tensor(1, width_), noise_tensor(1, width_)};
    Tensor sum = backend_.linear(noise_tensor(rows_, width_), weights, {});
    backend_.linear(noise_tensor(rows_, width_), weights, {&norm, Activation::gelu_tanh, &sum});
    keep("exact linear", sum, tolerance_.filters);
  }

  void value_functions() {
    const Tensor input = noise_tensor(rows_, width_, 4);
    for (const Activation activation :
         {Activation::elu, Activation::gelu_tanh, Activation::leaky_relu})
      keep("activate", backend_.activate(input, activation), tolerance_.filters);
    const Tensor factor = noise_tensor(rows_, width_);
    keep("multiply_add", backend_.multiply_add(input, factor, noise_tensor(rows_, width_)),
         tolerance_.filters);
  }

  /// A backend may keep a product in another number format than what was uploaded.
  void reused_products() {
    const auto matrix = noise(width_ * width_, 1 / std::sqrt(static_cast<float>(width_)));
    const Weights weights = backend_.load(source_of(matrix, width_, noise(width_, 4)));
    const Tensor input = noise_tensor(rows_, width_);
    Tensor product = backend_.linear(input, weights, {});
    backend_.linear(input, weights, {.add_to = &product});
    backend_.add_embeddings(weights, random_indices(rows_, 0, width_ - 1), product);
    const std::array parts{backend_.gather(product, random_indices(2, 0, rows_ - 1), 1), input,
                           backend_.slice(product, rows_ - 1, 1)};
    keep("operations on a product", backend_.concatenate(parts), tolerance_.products);
  }

  /// The trial's sequences, with an unused row before each.
  std::vector<RowRun> runs_with_holes() const {
    std::vector<RowRun> runs;
    runs.reserve(trial_.sequence_rows.size());
    for (int end = 0; const int rows : trial_.sequence_rows) {
      runs.push_back({end + 1, rows});
      end += 1 + rows;
    }
    return runs;
  }

  void keep_runs(const char* operation, const Tensor& tensor, float tolerance) {
    std::vector<Tensor> parts;
    for (const RowRun& run : runs_with_holes())
      parts.push_back(backend_.slice(tensor, run.first_row, run.rows));
    keep(operation, backend_.concatenate(parts), tolerance);
  }

  Filter noise_filter(int outputs, int channels, int taps, bool has_long_runs = false) {
    const int inputs = channels * taps;
    const auto matrix = noise(outputs * inputs, 3.0F / std::sqrt(static_cast<float>(inputs)));
    WeightSource source = source_of(matrix, inputs, noise(outputs));
    source.has_long_runs = has_long_runs;
    return backend_.load_filter(source, taps);
  }

  void convolutions() {
    const Runs runs = upload_runs(backend_, runs_with_holes());
    const int rows = rows_ + static_cast<int>(trial_.sequence_rows.size());
    const int outputs = std::min(trial_.outputs, 200);
    const Tensor input = noise_tensor(rows, trial_.head_size);
    const Tensor plain =
        backend_.convolve(input, noise_filter(outputs, input.columns, 1), runs, {});
    keep_runs("convolve", plain, tolerance_.filters);
    const Tensor addend = noise_tensor(rows, outputs);
    const Filter filter = noise_filter(outputs, input.columns, 3 + 2 * (trial_.heads % 3));
    const Convolution how{1 + trial_.earlier_keys % 7, 0.1F, {&plain, &addend}};
    keep_runs("dilated convolve", backend_.convolve(input, filter, runs, how), tolerance_.filters);
    keep("reshape", backend_.slice(backend_.reshape(noise_tensor(rows, 48), 16), 1, rows),
         copy_tolerance);
  }

  void row_functions() {
    const Norm norm{noise_tensor(1, width_), noise_tensor(1, width_)};
    const Tensor input = noise_tensor(rows_, width_);
    keep("normalize", backend_.normalize(input, norm, {}), tolerance_.filters);
    keep("fused normalize", backend_.normalize(input, norm, {Activation::gelu, &input}),
         tolerance_.filters);
    const Norm uncentred{norm.gain, norm.bias, false, 0.1F};
    keep("uncentred norm", backend_.normalize(input, uncentred, {}), tolerance_.filters);
    keep("add", backend_.add(input, noise_tensor(rows_, width_), Activation::relu),
         tolerance_.filters);
    const std::array<float, 8> extremes{200, -200, 200, -200, 200, 200, -200, -200};
    for (const Gate kind :
         {Gate::tanh_times_sigmoid, Gate::silu_times_plain, Gate::plain_times_sigmoid}) {
      keep("gate", backend_.gate(noise_tensor(rows_, 2 * width_, 3), kind), tolerance_.filters);
      keep("gate at the extremes", backend_.gate(backend_.upload(extremes, 8), kind),
           tolerance_.filters);
    }
    const int even_size = (trial_.head_size + 1) / 2 * 2;
    Tensor turned = noise_tensor(rows_, trial_.heads * even_size + 3);
    backend_.rotate(turned, noise_tensor(rows_, even_size), trial_.heads);
    keep("rotate", turned, tolerance_.filters);
  }

  void depthwise_convolutions() {
    const int rows = rows_ + static_cast<int>(trial_.sequence_rows.size());
    const Tensor input = noise_tensor(rows, width_);
    const Tensor filter = noise_tensor(10, width_);
    keep_runs("convolve_depthwise",
              backend_.convolve_depthwise(input, filter, upload_runs(backend_, runs_with_holes()),
                                          {.time_taps = 9, .activation = Activation::silu}),
              tolerance_.filters);

    constexpr int channels = 32;
    const Sliding across{3, 3, 4 + trial_.heads, 2, Activation::relu};
    const Runs runs = upload_runs(backend_, std::array{RowRun{0, 2}, RowRun{2, rows_}});
    const Tensor grid_filter = noise_tensor(10, channels);
    for (const int input_channels : {1, channels}) {
      const Tensor grid = noise_tensor(2 + rows_, across.width * input_channels);
      keep("strided convolve_depthwise",
           backend_.convolve_depthwise(grid, grid_filter, runs, across), tolerance_.filters);
    }
  }

  void lstm_step() {
    Tensor cells = noise_tensor(rows_, width_, 2);
    keep("step_lstm", backend_.step_lstm(noise_tensor(rows_, 4 * width_, 3), cells),
         tolerance_.filters);
    keep("step_lstm's cells", cells, tolerance_.filters);
  }

  /// As in a DenseNet, whose rows grow in place.
  void rectified_product() {
    Tensor whole = noise_tensor(rows_, width_ + 19);
    backend_.copy_columns(noise_tensor(rows_, width_), whole, 16);
    keep("copy_columns", whole, copy_tolerance);
    const auto matrix =
        noise(trial_.outputs * width_, 3.0F / std::sqrt(static_cast<float>(width_)));
    const Weights weights = backend_.load(source_of(matrix, width_, noise(trial_.outputs)));
    const Rectifier rectifier{noise_tensor(1, width_), noise_tensor(1, width_)};
    keep("rectified linear", backend_.linear(whole, weights, {.rectifier = &rectifier}),
         tolerance_.products);
  }

  void convolution_across() {
    constexpr int channels = 16;
    const Runs runs = upload_runs(backend_, runs_with_holes());
    const int rows = rows_ + static_cast<int>(trial_.sequence_rows.size());
    const Across across{2 + trial_.outputs % 11, trial_.heads % 3 == 0 ? 1 : 3,
                        1 + trial_.heads % 2};
    const int outputs = channels * (1 + trial_.earlier_keys % 3);
    const Tensor input = noise_tensor(rows, across.places * channels);
    const Tensor addend = noise_tensor(rows, after_stride(across.places, across.stride) * outputs);
    const Convolution how{.addends = {&addend}, .activation = Activation::relu, .across = across};
    keep_runs("convolve across",
              backend_.convolve(input, noise_filter(outputs, across.taps * channels, 3), runs, how),
              tolerance_.filters);
  }

  void two_way_lstm() {
    const int width = 1 + trial_.head_size / 4;
    std::array<Weights, 2> recurrent;
    for (Weights& weights : recurrent) {
      const auto matrix = noise(4 * width * width, 1 / std::sqrt(static_cast<float>(width)));
      weights = backend_.load(source_of(matrix, width, noise(4 * width)));
    }
    const Tensor gates =
        noise_tensor(rows_ + static_cast<int>(trial_.sequence_rows.size()), 8 * width, 2);
    keep_runs("run_two_way_lstm",
              backend_.run_two_way_lstm(gates, recurrent, upload_runs(backend_, runs_with_holes())),
              tolerance_.products);
  }

  void column_statistics() {
    const Runs runs = upload_runs(backend_, runs_with_holes());
    const Tensor input =
        noise_tensor(rows_ + static_cast<int>(trial_.sequence_rows.size()), width_);
    for (const Statistic statistic :
         {Statistic::mean, Statistic::deviation, Statistic::highest, Statistic::highest_magnitude})
      keep("pool", backend_.pool(input, runs, statistic), tolerance_.filters);
    const Norm norm{noise_tensor(1, width_), noise_tensor(1, width_), true, 0.01F};
    keep_runs("normalize_runs", backend_.normalize_runs(input, norm, runs, {0.1F}),
              tolerance_.filters);
  }

  /// A residual unit of a vocoder that takes whole sentences.
  void long_runs() {
    const Runs runs = upload_runs(backend_, runs_with_holes());
    const int rows = rows_ + static_cast<int>(trial_.sequence_rows.size());
    const int outputs = std::min(trial_.outputs, 200);
    const Tensor input = noise_tensor(rows, trial_.head_size);
    const Norm norm{noise_tensor(1, input.columns), noise_tensor(1, input.columns), true, 0.01F};
    const Tensor alphas = noise_tensor(1, input.columns, 3);
    keep_runs("snake", backend_.normalize_runs(input, norm, runs, {.snake = &alphas}),
              tolerance_.filters);
    const Tensor addend = noise_tensor(rows, outputs);
    const Filter filter = noise_filter(outputs, input.columns, 3 + 4 * (trial_.heads % 3), true);
    const Convolution how{1 + trial_.earlier_keys % 7, 0.1F, {&addend, &addend}};
    keep_runs("convolve long runs", backend_.convolve(input, filter, runs, how),
              tolerance_.filters);
  }

  void relative_attention() {
    const Tensor rows =
        noise_tensor(rows_ + static_cast<int>(trial_.sequence_rows.size()), 3 * width_, 2);
    const RelativePositions positions{
        noise_tensor(width_, 2 * std::ranges::max(trial_.sequence_rows) - 1),
        noise_tensor(1, width_), trial_.heads};
    keep_runs("attend_relative",
              backend_.attend_relative(rows, upload_runs(backend_, runs_with_holes()), positions),
              tolerance_.filters);
  }

  void nearby_attention() {
    const Neighbourhood near{trial_.heads, 4};
    const Tensor rows = noise_tensor(rows_ + static_cast<int>(trial_.sequence_rows.size()),
                                     3 * width_ + near.heads * near.offsets(), 2);
    keep_runs("attend_nearby",
              backend_.attend_nearby(rows, upload_runs(backend_, runs_with_holes()), near),
              tolerance_.filters);
  }

  void attention() {
    const int pages_each = pages_for(trial_.earlier_keys + rows_);
    const auto count = static_cast<int>(trial_.sequence_rows.size());
    std::vector<std::int32_t> pages(pages_each * count);
    std::iota(pages.begin(), pages.end(), 0);
    std::shuffle(pages.begin(), pages.end(), random_);
    PackingBuilder earlier;
    PackingBuilder later;
    for (int i = 0; i < count; ++i) {
      const auto own = std::span(pages).subspan(i * pages_each, pages_each);
      earlier.add(trial_.earlier_keys, trial_.earlier_keys, own);
      later.add(trial_.sequence_rows[i], trial_.earlier_keys + trial_.sequence_rows[i], own);
    }
    const KvCache cache = backend_.make_kv_cache({2, width_, pages_each * count});
    const Packing first = earlier.upload(backend_);
    const Tensor bias = noise_tensor(1, trial_.earlier_keys * count, 2);
    backend_.store(noise_tensor(bias.columns, 2 * width_), &bias, {cache, first, 1, trial_.heads});

    const Packing second = later.upload(backend_);
    const KvView view{cache, second, 1, trial_.heads};
    const Tensor rows = noise_tensor(rows_, 3 * width_, 2);
    backend_.store(rows, nullptr, view);
    backend_.store(noise_tensor(rows_, 2 * width_), nullptr, {cache, second, 0, trial_.heads});
    keep("attend", backend_.attend(rows, view, false), tolerance_.attention);
    keep("causal attend", backend_.attend(rows, view, true), tolerance_.attention);
    const KvView windowed{cache, second, 1, trial_.heads, 2 + trial_.earlier_keys / 3};
    keep("attend within a window", backend_.attend(rows, windowed, true), tolerance_.attention);
    keep("attention_weights", backend_.attention_weights(rows, view, trial_.heads - 1),
         tolerance_.attention);
  }

  void alignment() {
    const int columns = std::min(trial_.earlier_keys, 300);
    const std::vector<std::int32_t> pages(pages_for(columns));
    PackingBuilder builder;
    for (int keys = columns; const int rows : trial_.sequence_rows) {
      builder.add(rows, keys, pages);
      keys = keys / 5 + 1;
    }
    Tensor sum = noise_tensor(rows_, columns);
    backend_.add_alignment(noise_tensor(rows_, columns, 1e-22F), builder.upload(backend_), sum);
    keep("add_alignment", sum, copy_tolerance);
  }

  void sampling() {
    std::vector<float> masks(2 * trial_.outputs);
    for (int token = 1; token < trial_.outputs; token += 2) {
      masks[trial_.outputs + token] = -std::numeric_limits<float>::infinity();
    }
    std::vector<Sampler> samplers(rows_);
    for (int row = 0; row < rows_; ++row) {
      samplers[row] = {row % 2, 0.5F * static_cast<float>(row % 3), 0.5F + noise(1, 0.49F)[0],
                       row % trial_.outputs};
    }
    const std::vector<float> values = noise(rows_ * trial_.outputs, 5);
    for (int row = 0; row < rows_; ++row) {
      if (samplers[row].temperature == 0) continue;
      aim_at_a_likely_token(samplers[row],
                            std::span(values).subspan(row * trial_.outputs, trial_.outputs),
                            std::span(masks).subspan(samplers[row].mask * trial_.outputs));
    }
    const Tensor logits = backend_.upload(values, trial_.outputs);
    Result tokens{"sampled tokens", {}, 0};
    Result figures{"sampled probabilities", {}, copy_tolerance};
    for (const Choice& choice :
         backend_.sample(logits, backend_.upload(masks, trial_.outputs), samplers)) {
      tokens.values.push_back(static_cast<float>(choice.token));
      figures.values.insert(
          figures.values.end(),
          {std::exp(choice.logprob), choice.allowed_probability, choice.watched_probability});
    }
    results_.insert(results_.end(), {tokens, figures});
  }

  /// Logits that are NaN must still give a token in range, since it is used as an index.
  void sampling_of_no_numbers() {
    std::vector<float> logits = noise(trial_.outputs);
    logits.back() = std::numeric_limits<float>::quiet_NaN();
    logits.resize(2 * trial_.outputs, logits.back());
    const std::array<Sampler, 2> samplers{{{}, {.temperature = 1, .uniform = 0.5F}}};
    Result noticed{"sampling of what is not a number", {}, 0};
    for (const Choice& choice : backend_.sample(backend_.upload(logits, trial_.outputs),
                                                noise_tensor(1, trial_.outputs, 0), samplers)) {
      const bool in_range = choice.token >= 0 && choice.token < trial_.outputs;
      noticed.values.push_back(in_range && !std::isfinite(choice.logprob) ? 1 : 0);
    }
    results_.push_back(noticed);
  }

  Backend& backend_;
  Tolerance tolerance_;
  const Trial& trial_;
  std::mt19937 random_;
  int width_;
  int rows_;
  std::vector<Result> results_;
};

}  // namespace

std::vector<Trial> awkward_trials() {
  std::vector<Trial> trials{
      {},
      {{1}, 1, 1, 1, 1, 2},
      {{97, 2, 3, 4, 5, 13}, 130, 6, 64, 333, 3},
      {{49, 1}, 63, 3, 5, 65, 4},
      {{11, 64}, 64, 2, 24, 2100, 5},
      {{3}, 1497, 20, 128, 64, 6},
      {{1, 1, 2}, 191, 3, 64, 4099, 7},
      {{129, 16, 257}, 1, 2, 64, 9, 8},
      {{17}, 47, 1, 128, 8, 9},
  };
  std::mt19937 random(7);
  const auto up_to = [&](int most) { return 1 + static_cast<int>(random() % most); };
  for (std::uint32_t seed = 10; seed < 20; ++seed) {
    trials.push_back({{up_to(20), up_to(70)}, up_to(200), up_to(4), up_to(80), up_to(300), seed});
  }
  return trials;
}

std::vector<std::string> compare_with_reference(Backend& backend, const Tolerance& tolerance,
                                                const Trial& trial) {
  const auto reference = make_reference_backend();
  const auto expected = TrialRun(*reference, tolerance, trial).run();
  const auto got = TrialRun(backend, tolerance, trial).run();
  std::vector<std::string> differences;
  for (std::size_t i = 0; i < got.size(); ++i) {
    if (auto line = difference(got[i], expected[i])) differences.push_back(*line);
  }
  return differences;
}

}  // namespace troupe::compute
