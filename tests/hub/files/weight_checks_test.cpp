#include "hub/files/weight_checks.hpp"

#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <random>

namespace troupe::hub {
namespace {

struct Matrix {
  static constexpr int rows = 100;
  static constexpr int columns = 300;

  void zero(int begin, int end) { std::fill(values.begin() + begin, values.begin() + end, 0.0F); }

  /// Empty if it passes.
  std::string fault(const std::string& name = "fc1.weight",
                    const std::vector<std::int64_t>& shape = {rows, columns}) const {
    BOOST_TEST(scan_weights(values).has_zero_run);
    const auto read = [&](std::size_t first, std::span<float> part) {
      std::ranges::copy(std::span(values).subspan(first, part.size()), part.begin());
    };
    return unwritten_part(name, shape, read).value_or("");
  }

  std::vector<float> values = std::vector<float>(rows * columns, 0.5F);
};

BOOST_FIXTURE_TEST_SUITE(weight_checks, Matrix)

BOOST_AUTO_TEST_CASE(a_hole_is_found_at_the_start_in_the_middle_and_at_the_end) {
  for (const int begin : {0, 15'001, rows * columns - 2048}) {
    Matrix matrix;
    matrix.zero(begin, begin + 2048);
    BOOST_TEST(matrix.fault().starts_with("tensor fc1.weight has 2048 zeros from element " +
                                          std::to_string(begin)));
  }
}

BOOST_AUTO_TEST_CASE(only_a_bias_or_a_thin_matrix_may_be_all_zeros) {
  zero(0, rows * columns);
  BOOST_TEST(fault().starts_with("tensor fc1.weight is all zeros"));
  BOOST_TEST(!fault("layer_norm.weight", {1000}).empty());
  BOOST_TEST(fault("fc1.bias", {1000}).empty());
  BOOST_TEST(fault("low_rank.weight", {900, 32}).empty());
}

BOOST_AUTO_TEST_CASE(unused_tokens_and_pruned_heads_pass) {
  zero(0, columns);
  zero(20 * columns, 60 * columns);
  zero(90 * columns, rows * columns);
  BOOST_TEST(fault().empty());
}

BOOST_AUTO_TEST_CASE(pruned_columns_pass) {
  for (int row = 0; row < 10; ++row) zero(row * 3000 + 500, row * 3000 + 3000);
  BOOST_TEST(fault("fc2.weight", {10, 3000}).empty());
}

BOOST_AUTO_TEST_CASE(a_sparse_matrix_with_dead_rows_passes) {
  std::mt19937 random(1);
  for (float& value : values) value = random() % 10 < 7 ? 0 : value;
  for (int row = 5; row < 90; row += 15) zero(row * columns, (row + 10) * columns);
  BOOST_TEST(fault().empty());
}

BOOST_AUTO_TEST_CASE(ordinary_weights_get_no_second_look) {
  zero(5000, 5900);
  BOOST_TEST(!scan_weights(values).has_zero_run);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe::hub
