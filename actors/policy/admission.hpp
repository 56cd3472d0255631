#pragma once

#include <array>

#include "troupe/state.hpp"

namespace troupe::actors {

/// Each limit beside its value, from the number of live requests in each status. Only requests that
/// have started count, and only those that have not are held back, so none can block itself.
std::array<AdmissionMetric, 6> admission_metrics(const AdmissionConfig& config,
                                                 const ByStatus<std::int64_t>& counts);

bool admission_allows(const AdmissionConfig& config, const ByStatus<std::int64_t>& counts);

}  // namespace troupe::actors
