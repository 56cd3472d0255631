#pragma once

#include <string_view>

#include "troupe/load.hpp"

namespace troupe::load {

/// Such as "p95" and "500ms". Throws an `Error` that says what is allowed, as does `check`.
Objective parse_objective(std::string_view measure, std::string_view limit);
void check(const Objective& objective);

/// `mix` has a summary for each sort of traffic in the scenario.
std::vector<Verdict> judge(const Scenario& scenario, const Summary& total,
                           const std::vector<Summary>& mix);

/// Such as "p95: 612 ms, against at most 500 ms".
std::string describe(const Verdict& verdict);

}  // namespace troupe::load
