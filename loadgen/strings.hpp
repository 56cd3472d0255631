#pragma once

#include <array>
#include <cmath>
#include <cstdio>
#include <string>

#include "base/ascii.hpp"

namespace troupe::load {

using base::lower_case;
using base::take_until;
using base::trimmed;

/// To three digits or to the unit, whichever is finer, with no zeros after the last that counts.
inline std::string figure(double value) {
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), std::abs(value) < 100 ? "%.3g" : "%.0f", value);
  return text.data();
}

/// "1 client" or "2 clients".
inline std::string counted(double count, const std::string& noun) {
  return figure(count) + ' ' + noun + (count == 1 ? "" : "s");
}

}  // namespace troupe::load
