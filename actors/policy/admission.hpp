#pragma once

#include <array>

#include "troupe/state.hpp"

namespace troupe::actors {

/// Each limit with its current value, given the number of requests in each status. A request counts
/// only once it has been admitted, so none can be held back on its own account.
std::array<AdmissionMetric, 6> admission_metrics(const AdmissionConfig& config,
                                                 const ByStatus<std::int64_t>& counts);

bool admission_allows(const AdmissionConfig& config, const ByStatus<std::int64_t>& counts);

}  // namespace troupe::actors
