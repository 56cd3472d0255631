#include "bench/gpu/stored_model.hpp"

#include <boost/json/value_to.hpp>

#include "bench/gpu/measure.hpp"
#include "fixtures/weights_file.hpp"
#include "hub/files/json_settings.hpp"
#include "hub/files/model_file.hpp"

namespace troupe::bench {
namespace {

constexpr int stored_version = 1;

/// At `offset` are a float32 scale for each row, and then an 8-bit factor for each value.
void read_quantised(const hub::ModelFile& file, std::uint64_t offset, std::size_t rows,
                    std::span<float> values) {
  std::vector<float> scales(rows);
  std::vector<std::int8_t> factors(values.size());
  file.read(offset, std::as_writable_bytes(std::span(scales)));
  file.read(offset + rows * sizeof(float), std::as_writable_bytes(std::span(factors)));
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = scales[i / (values.size() / rows)] * static_cast<float>(factors[i]);
}

}  // namespace

void expand_weights(const std::filesystem::path& folder) {
  const hub::JsonSettings listing(folder / "weights.json");
  listing.integer("version", stored_version, stored_version);
  const hub::ModelFile stored(folder / "weights.bin");
  std::vector<fixtures::TensorToWrite> tensors;
  for (const boost::json::value& entry : listing.list("tensors")) {
    auto& [name, shape, fill] =
        tensors.emplace_back(value_to<std::string>(entry.at("name")),
                             value_to<std::vector<std::int64_t>>(entry.at("shape")));
    if (const auto* offset = entry.as_object().if_contains("offset")) {
      fill = [&stored, offset = offset->to_number<std::uint64_t>(), rows = shape.at(0)](
                 std::span<float> values) { read_quantised(stored, offset, rows, values); };
    } else {
      fill = [mean = entry.at("mean").to_number<float>(),
              deviation = entry.at("deviation").to_number<float>(),
              first = std::hash<std::string>()(name)](std::span<float> values) {
        fill_with_noise(values, deviation, first);
        for (float& value : values) value += mean;
      };
    }
  }
  fixtures::write_weights(folder, tensors);
}

}  // namespace troupe::bench
