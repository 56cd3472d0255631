#include "config/units.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <span>

namespace troupe::config {
namespace {

struct Unit {
  std::string_view name;
  std::int64_t size;
};

constexpr auto durations =
    std::to_array<Unit>({{"h", 3'600'000}, {"min", 60'000}, {"s", 1000}, {"ms", 1}});
constexpr auto sizes = std::to_array<Unit>({{"B", 1},
                                            {"kB", 1000},
                                            {"MB", 1'000'000},
                                            {"GB", 1'000'000'000},
                                            {"KiB", 1 << 10},
                                            {"MiB", 1 << 20},
                                            {"GiB", 1 << 30}});

/// `rounds` says whether a fraction of the smallest unit may be dropped.
std::optional<std::int64_t> parse(std::string_view text, std::span<const Unit> units, bool rounds) {
  std::string plain(text);
  std::erase(plain, '_');
  double number = 0;
  const auto [end, error] = std::from_chars(plain.data(), plain.data() + plain.size(), number);
  if (error != std::errc()) return std::nullopt;
  std::string_view name = std::string_view(plain).substr(end - plain.data());
  name.remove_prefix(std::min(name.size(), name.find_first_not_of(' ')));
  if (number == 0 && name.empty()) return 0;
  const auto unit = std::ranges::find(units, name, &Unit::name);
  if (unit == units.end()) return std::nullopt;
  const double value = number * static_cast<double>(unit->size);
  const bool whole = std::abs(value - std::round(value)) < 1e-6 || (rounds && value > 1);
  if (!std::isfinite(value) || std::abs(value) > 1e18 || !whole) return std::nullopt;
  return std::llround(value);
}

}  // namespace

std::optional<std::int64_t> parse_duration(std::string_view text) {
  return parse(text, durations, false);
}

std::optional<std::int64_t> parse_size(std::string_view text) { return parse(text, sizes, true); }

std::optional<std::int64_t> parse_count(std::string_view text) {
  return parse(text, std::array{Unit{"", 1}}, false);
}

std::string duration_text(Milliseconds duration) {
  const auto unit =
      std::ranges::find_if(durations, [&](Unit each) { return duration.count() % each.size == 0; });
  return std::to_string(duration.count() / unit->size)
      .append(duration.count() == 0 ? "" : unit->name);
}

std::string size_text(std::size_t bytes) {
  if (bytes < (1U << 20)) return std::to_string(bytes) + "B";
  return std::to_string(((bytes - 1) >> 20) + 1) + "MiB";
}

}  // namespace troupe::config
