#include "cpu/cpu_backend.hpp"

#include <algorithm>
#include <array>
#include <boost/test/unit_test.hpp>
#include <cmath>
#include <numeric>
#include <random>

#include "compute/packing.hpp"

namespace troupe::cpu {
namespace {

std::vector<float> noise(int count, std::uint32_t seed) {
  std::mt19937 random(seed);
  std::normal_distribution<float> normal;
  std::vector<float> values(count);
  for (float& value : values) value = normal(random);
  return values;
}

/// A layer of attention on sequences of these lengths; returns the last one's results.
std::vector<float> last_sequence(compute::Backend& backend, const std::vector<int>& lengths) {
  constexpr int width = 128;
  const auto read = [](int first_row, std::span<float> rows) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      rows[i] = 0.1F * std::sin(static_cast<float>(first_row * width + i) * 1.7F);
    }
  };
  const auto weights = backend.load({3 * width, width, read, {}});
  const compute::Norm norm{backend.upload(noise(width, 1), width),
                           backend.upload(noise(width, 2), width)};
  compute::PackingBuilder builder;
  std::vector<compute::Tensor> parts;
  int page = 0;
  for (const int length : lengths) {
    builder.add(length, length, std::vector{page, page + 1});
    parts.push_back(backend.upload(noise(length * width, length), width));
    page += 2;
  }
  const auto cache = backend.make_kv_cache({1, width, page});
  const auto packing = builder.upload(backend);
  const auto rows =
      backend.linear(backend.concatenate(parts), weights, {&norm, compute::Activation::gelu});
  backend.store(rows, nullptr, {cache, packing, 0, 2});
  const auto result = backend.attend(rows, {cache, packing, 0, 2}, true);
  return backend.download(backend.slice(result, result.rows - lengths.back(), lengths.back()));
}

BOOST_AUTO_TEST_CASE(every_instruction_set_matches_the_reference) {
  for (const auto& set : instruction_sets()) {
    BOOST_TEST_MESSAGE("checking cpu:" << set.name);
    for (const bool int8 : {false, true}) {
      const auto backend = make_backend(set, int8, 3);
      for (const auto& trial : compute::awkward_trials()) {
        const auto differences = compute::compare_with_reference(*backend, tolerance(int8), trial);
        BOOST_TEST(differences.empty(), set.name << (int8 ? " int8" : " float32") << ", seed "
                                                 << trial.seed << ": "
                                                 << (differences.empty() ? "" : differences[0]));
      }
    }
  }
}

// Such runs span several tasks, which are also divided by outputs if there are many threads.
BOOST_AUTO_TEST_CASE(a_filter_for_long_runs_matches_the_direct_one_with_any_count_of_threads) {
  constexpr int width = 48;
  constexpr int rows = 1500;
  std::mt19937 random(1);
  const auto noise = [&](int count) {
    std::vector<float> values(count);
    for (float& value : values) value = std::uniform_real_distribution<float>(-1, 1)(random);
    return values;
  };
  const auto input = noise(rows * width);
  for (const auto& [taps, dilation] : {std::pair(3, 1), {5, 2}, {7, 3}, {11, 5}, {15, 1}}) {
    const auto matrix = noise(width * width * taps);
    auto source = compute::source_of(matrix, width * taps, noise(width));
    for (const auto& set : instruction_sets()) {
      const auto convolve = [&, taps = taps, dilation = dilation](bool has_long_runs, int threads) {
        const auto backend = make_backend(set, false, threads);
        source.has_long_runs = has_long_runs;
        return backend->download(backend->convolve(backend->upload(input, width),
                                                   backend->load_filter(source, taps),
                                                   compute::one_run(*backend, rows), {dilation}));
      };
      const auto direct = convolve(false, 1);
      const auto spectral = convolve(true, 1);
      BOOST_TEST((spectral != direct && spectral == convolve(true, 5)), set.name << ", " << taps);
      float worst = 0;
      for (std::size_t i = 0; i < direct.size(); ++i)
        worst = std::max(worst, std::abs(spectral[i] - direct[i]));
      BOOST_TEST(worst < 1e-4F, set.name << ", " << taps << " taps: " << worst);
    }
  }
}

/// Those of this CPU, and each again with its finer kernel if it has one.
std::vector<InstructionSet> with_finer_kernels() {
  auto sets = instruction_sets();
  for (const InstructionSet& set : instruction_sets()) {
    if (set.int8->finer != nullptr)
      sets.push_back({set.name + " fine", set.floats, set.int8->finer, set.converts_float16});
  }
  return sets;
}

/// The sums of a kernel whose panel has these weights, which are given output by output.
std::vector<std::int32_t> sums_of(const Int8Kernel& kernel, std::span<const std::uint8_t> rows,
                                  std::span<const std::int8_t> weights, int depth) {
  alignas(64) std::array<std::int8_t, panel_columns * 192> panel{};
  alignas(64) std::array<std::int32_t, panel_columns * most_rows_per_tile> tile{};
  for (int at = 0; at < panel_columns * depth; ++at) {
    const int output = at / depth;
    const int input = at % depth;
    const int in_strip = output % kernel.strip_columns;
    panel.at((output - in_strip) * depth + (input / 4 * kernel.strip_columns + in_strip) * 4 +
             input % 4) = weights[at];
  }
  const int count = static_cast<int>(rows.size()) / depth;
  kernel.multiply_panel(rows.data(), depth, count, panel.data(), tile.data(), {});
  return {tile.begin(), tile.begin() + count * panel_columns};
}

void check_sums(const InstructionSet& set, int count, int depth) {
  const Int8Kernel& kernel = *set.int8;
  std::mt19937 random(count * depth);
  const int limit = kernel.narrow_products > 0 ? narrow_sum_limit / kernel.narrow_products : 127;
  std::uniform_int_distribution weight(-limit, limit);
  std::vector<std::uint8_t> rows(count * depth);
  std::vector<std::int8_t> weights(panel_columns * depth);
  std::ranges::generate(rows, [&] { return static_cast<std::uint8_t>(random()); });
  std::ranges::generate(weights, [&] { return static_cast<std::int8_t>(weight(random)); });
  std::vector<std::int32_t> expected(count * panel_columns);
  for (int at = 0; at < count * panel_columns; ++at) {
    for (int k = 0; k < depth; ++k) {
      const int byte = rows[at / panel_columns * depth + k];
      expected[at] += (kernel.signed_rows && byte > 127 ? byte - 256 : byte) *
                      weights[at % panel_columns * depth + k];
    }
  }
  BOOST_TEST((sums_of(kernel, rows, weights, depth) == expected),
             set.name << ", " << count << " rows of " << depth);
}

BOOST_AUTO_TEST_CASE(integer_sums_are_exact_for_any_number_of_rows) {
  for (const auto& set : with_finer_kernels()) {
    for (int count = 1; count <= set.int8->tile_rows; ++count) {
      for (const int depth : {48, 64, 192}) check_sums(set, count, depth);
    }
  }
}

BOOST_AUTO_TEST_CASE(the_comparison_catches_a_wrong_kernel) {
  InstructionSet broken = instruction_sets().back();
  FloatKernels floats = *broken.floats;
  floats.normalize = [](const float* row, int columns, const compute::Norm&, float* result) {
    std::copy_n(row, columns, result);
  };
  broken.floats = &floats;
  const auto differences =
      compute::compare_with_reference(*make_backend(broken, true, 1), tolerance(true));
  BOOST_TEST_REQUIRE(differences.size() == 5);
  BOOST_TEST(differences[0].starts_with("fused linear"));
  BOOST_TEST(differences[1].starts_with("normalize"));
}

BOOST_AUTO_TEST_CASE(full_range_weights_are_caught_where_sums_saturate) {
  for (InstructionSet set : instruction_sets()) {
    Int8Kernel kernel = *set.int8;
    const bool saturates = std::exchange(kernel.narrow_products, 0) > 0;
    set.int8 = &kernel;
    const auto differences =
        compute::compare_with_reference(*make_backend(set, true, 1), tolerance(true));
    BOOST_TEST(differences.empty() != saturates, set.name);
  }
}

// Each output has another choice of eight weights that are -1, 0 or 1, and each row another of
// eight inputs that are 0 or 1, so every worst case is met.
BOOST_AUTO_TEST_CASE(no_pattern_of_weights_and_inputs_overflows_a_sum) {
  constexpr int outputs = 6561;
  constexpr int rows = 256;
  std::vector<float> matrix;
  std::vector<float> inputs;
  for (int output = 0; output < outputs; ++output) {
    for (int i = 0, rest = output; i < 8; ++i, rest /= 3)
      matrix.push_back(static_cast<float>(rest % 3 - 1));
  }
  for (int row = 0; row < rows; ++row) {
    for (int i = 0; i < 8; ++i) inputs.push_back(static_cast<float>(row >> i & 1));
  }
  for (const auto& set : with_finer_kernels()) {
    const auto backend = make_backend(set, true, 1);
    const auto weights = backend->load(compute::source_of(matrix, 8, {}));
    const auto sums = backend->download(backend->linear(backend->upload(inputs, 8), weights, {}));
    float worst = 0;
    for (int at = 0; at < rows * outputs; ++at) {
      const auto row = inputs.begin() + at / outputs * 8;
      const float exact = std::inner_product(row, row + 8, &matrix[at % outputs * 8], 0.0F);
      worst = std::max(worst, std::abs(sums[at] - exact));
    }
    BOOST_TEST(worst < 0.13, set.name);  // Eight times half of the coarsest step.
  }
}

BOOST_AUTO_TEST_CASE(fine_weights_are_nearer_the_true_ones_and_are_packed_apart) {
  constexpr int width = 384;
  const std::vector<float> matrix = noise(width * width, 1);
  std::vector<float> identity(width * width);
  for (int i = 0; i < width; ++i) identity[i * width + i] = 1;
  const auto squared_error = [&](compute::Backend& backend) {
    const auto weights = backend.load(compute::source_of(matrix, width, {}));
    const auto got = backend.download(backend.linear(backend.upload(identity, width), weights, {}));
    double sum = 0;
    for (int at = 0; at < width * width; ++at)
      sum += std::pow(got[at] - matrix[at % width * width + at / width], 2);
    return sum;
  };
  for (const auto& set : instruction_sets()) {
    const auto usual = make_backend(set, true, 1);
    const auto fine = make_backend(set, true, 1);
    fine->prefer_fine_weights();
    const bool has_finer = set.int8->finer != nullptr;
    BOOST_TEST((squared_error(*fine) < 0.7 * squared_error(*usual)) == has_finer, set.name);
    BOOST_TEST((fine->packed_layout() != usual->packed_layout()) == has_finer, set.name);
  }
}

BOOST_AUTO_TEST_CASE(company_and_threads_change_no_bit) {
  for (const auto& set : instruction_sets()) {
    for (const bool int8 : {false, true}) {
      const auto alone = last_sequence(*make_backend(set, int8, 1), {71});
      const auto among_others = last_sequence(*make_backend(set, int8, 5), {1, 100, 6, 71});
      BOOST_TEST((alone == among_others), set.name << (int8 ? " int8" : " float32"));
    }
  }
}

}  // namespace
}  // namespace troupe::cpu
