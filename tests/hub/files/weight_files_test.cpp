#include "hub/files/weight_files.hpp"

#include <boost/test/unit_test.hpp>
#include <cmath>
#include <limits>
#include <numeric>

#include "tests/support/errors.hpp"
#include "tests/support/scratch_folder.hpp"
#include "tests/support/whole_files.hpp"

namespace troupe::hub {
namespace {

using test::is_unavailable;
using test::write_whole_file;
using Halves = std::vector<std::uint16_t>;
using Floats = std::vector<float>;

template <class Number>
std::string bytes_of(const std::vector<Number>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Number)};
}

std::string safetensors(const std::string& header, const std::string& data) {
  return bytes_of<std::uint64_t>({header.size()}) + header + data;
}

template <class Number>
std::string one_tensor(const std::string& name, const std::string& type,
                       const std::vector<Number>& values) {
  return safetensors(R"({"__metadata__": {"format": "pt"}, ")" + name + R"(": {"dtype": ")" + type +
                         R"(", "shape": [)" + std::to_string(values.size()) +
                         R"(], "data_offsets": [0, )" +
                         std::to_string(values.size() * sizeof(Number)) + "]}}  ",
                     bytes_of(values));
}

struct WeightsFixture {
  test::ScratchFolder folder;
  std::filesystem::path file = folder / "model.safetensors";
  std::filesystem::path index = folder / "model.safetensors.index.json";

  Floats read(const std::string& name, std::size_t first, std::size_t count) const {
    Floats values(count);
    WeightFiles(folder.path()).read(name, first, values);
    return values;
  }
  auto cannot_open(std::initializer_list<std::string_view> words) const {
    return is_unavailable(words, [&] { const WeightFiles weights(folder.path()); });
  }
  auto is_refused(const std::string& content, std::string_view cause) const {
    write_whole_file(file, content);
    return cannot_open({file.native(), cause});
  }
  auto is_refused_tensor(const std::string& fields, std::string_view cause) const {
    return is_refused(safetensors(R"({"w": {"dtype": "F32", )" + fields + "}}", "12345678"), cause);
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(weight_files, WeightsFixture)

BOOST_AUTO_TEST_CASE(reads_any_range_of_a_tensor) {
  Floats values(50'000);
  std::iota(values.begin(), values.end(), 0.0F);
  write_whole_file(file, one_tensor("w", "F32", values));
  BOOST_TEST(read("w", 0, values.size()) == values);
  BOOST_TEST(read("w", 7, 40'000) == Floats(values.begin() + 7, values.begin() + 40'007));
  BOOST_TEST(is_unavailable({"50000 elements"}, [&] { read("w", 49'999, 2); }));
  BOOST_TEST(is_unavailable({"50000 elements"}, [&] { read("w", ~std::size_t{0}, 2); }));
}

BOOST_AUTO_TEST_CASE(converts_every_finite_float16) {
  Halves stored;
  Floats expected;
  for (int bits = 0; bits <= 0xFFFF; ++bits) {
    const int exponent = (bits >> 10) & 31;
    const int fraction = bits & 1023;
    if (exponent == 31) continue;
    const double size =
        exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
    stored.push_back(bits);
    expected.push_back(static_cast<float>(bits < 0x8000 ? size : -size));
  }
  write_whole_file(file, one_tensor("w", "F16", stored));
  BOOST_TEST(read("w", 0, stored.size()) == expected);
}

BOOST_AUTO_TEST_CASE(converts_bfloat16) {
  write_whole_file(file, one_tensor("w", "BF16", Halves{0, 0x3F80, 0xC049, 0x7F00}));
  BOOST_TEST(read("w", 1, 3) == Floats({1.0F, -3.140625F, 0x1p127F}));
}

BOOST_AUTO_TEST_CASE(refuses_values_that_are_not_finite) {
  for (const std::string& content :
       {one_tensor("w", "F32", Floats{1, std::numeric_limits<float>::quiet_NaN()}),
        one_tensor("w", "F16", Halves{0, 0xFC00}), one_tensor("w", "F16", Halves{0x7C01, 0}),
        one_tensor("w", "BF16", Halves{0, 0x7F80})}) {
    write_whole_file(file, content);
    BOOST_TEST(is_unavailable({file.native(), "tensor w", "not finite"}, [&] { read("w", 0, 2); }));
  }
}

BOOST_AUTO_TEST_CASE(requires_a_name_and_a_shape) {
  write_whole_file(file, one_tensor("w", "F32", Floats{1, 2}));
  const WeightFiles weights(folder.path());
  BOOST_TEST(weights.contains("w"));
  BOOST_TEST(!weights.contains("__metadata__"));
  BOOST_CHECK_NO_THROW(weights.require("w", {2}));
  BOOST_TEST(is_unavailable({file.native(), "no tensor v"}, [&] { weights.require("v", {2}); }));
  BOOST_TEST(
      is_unavailable({file.native(), "[2]", "[1, 2]"}, [&] { weights.require("w", {1, 2}); }));
}

BOOST_AUTO_TEST_CASE(refuses_another_type_only_when_it_is_needed) {
  write_whole_file(file, one_tensor("ids", "I64", std::vector<std::int64_t>{1}));
  const WeightFiles weights(folder.path());
  BOOST_TEST(is_unavailable({"tensor ids", "I64"}, [&] { weights.require("ids", {1}); }));
}

BOOST_AUTO_TEST_CASE(refuses_a_file_cut_at_any_byte) {
  const std::string whole = one_tensor("w", "F32", Floats{1, 2});
  for (std::size_t size = 0; size < whole.size(); ++size)
    BOOST_TEST(is_refused(whole.substr(0, size), "cut off"));
}

BOOST_AUTO_TEST_CASE(notices_a_file_cut_after_it_was_opened) {
  write_whole_file(file, one_tensor("w", "F32", Floats{1, 2}));
  const WeightFiles weights(folder.path());
  std::filesystem::resize_file(file, std::filesystem::file_size(file) - 1);
  Floats values(2);
  BOOST_TEST(is_unavailable({file.native(), "cut off"}, [&] { weights.read("w", 0, values); }));
}

BOOST_AUTO_TEST_CASE(refuses_an_inconsistent_header) {
  BOOST_TEST(is_refused_tensor(R"("shape": [3], "data_offsets": [0, 8])", "needs 12"));
  BOOST_TEST(is_refused_tensor(R"("shape": [-2], "data_offsets": [0, 8])", "invalid shape"));
  BOOST_TEST(is_refused_tensor(R"("shape": [2], "data_offsets": [8, 0])", "invalid offsets"));
  BOOST_TEST(is_refused_tensor(R"("shape": [2])", "invalid offsets"));
  BOOST_TEST(is_refused_tensor(R"("shape": [4294967296, 4294967296], "data_offsets": [0, 0])",
                               "too large"));
  BOOST_TEST(is_refused_tensor(
      R"("shape": [2], "data_offsets": [9223372036854775799, 9223372036854775807])", "cut off"));
  BOOST_TEST(is_refused_tensor(R"("shape": [2], "data_offsets": [0, 8]},
      "v": {"dtype": "F32", "shape": [1], "data_offsets": [4, 8])",
                               "overlaps"));
  BOOST_TEST(is_refused(safetensors(R"({"w": 1})", ""), "tensor w"));
}

BOOST_AUTO_TEST_CASE(says_what_was_found_instead_of_weights) {
  BOOST_TEST(cannot_open({file.native(), "no such file"}));
  write_whole_file(folder / "model.bin", "");
  BOOST_TEST(cannot_open({"CTranslate2"}));
  write_whole_file(folder / "pytorch_model.bin", "");
  BOOST_TEST(cannot_open({"pytorch_model.bin", "safetensors"}));
  BOOST_TEST(is_refused("version https://git-lfs.github.com/spec/v1\n", "git lfs pull"));
  BOOST_TEST(is_refused("<!DOCTYPE html><html></html>", "not a safetensors file"));
}

BOOST_AUTO_TEST_CASE(reads_shards_and_names_the_one_at_fault) {
  write_whole_file(index, R"({"weight_map": {"a": "1.safetensors", "b": "2.safetensors"}})");
  write_whole_file(folder / "1.safetensors", one_tensor("a", "F32", Floats{5}));
  BOOST_TEST(cannot_open({"2.safetensors", "No such file"}));
  write_whole_file(folder / "2.safetensors", one_tensor("c", "F32", Floats{6}));
  BOOST_TEST(cannot_open({"2.safetensors", "no tensor b"}));
  write_whole_file(folder / "2.safetensors", one_tensor("b", "F32", Floats{7}));
  BOOST_TEST(read("a", 0, 1) == Floats{5});
  BOOST_TEST(read("b", 0, 1) == Floats{7});
}

BOOST_AUTO_TEST_CASE(refuses_a_shard_outside_the_folder) {
  for (const std::string shard : {"../w", "/w", "a/../../w", "..", "", R"(w\u0000x)"}) {
    write_whole_file(index, R"({"weight_map": {"a": ")" + shard + R"("}})");
    BOOST_TEST(cannot_open({index.native(), "not a file in this folder"}));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe::hub
