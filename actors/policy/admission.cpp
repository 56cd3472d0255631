#include "actors/policy/admission.hpp"

#include <algorithm>
#include <numeric>

namespace troupe::actors {

std::array<AdmissionMetric, 6> admission_metrics(const AdmissionConfig& config,
                                                 const ByStatus<std::int64_t>& counts) {
  const auto metric = [&](std::string_view name, Status first, Status last, int limit) {
    const auto value = std::accumulate(&counts[first], &counts[last] + 1, std::int64_t{0});
    return AdmissionMetric{name, value, limit, config.enabled && limit > 0 && value >= limit};
  };
  using enum Status;
  return {
      metric("decode_backlog", queued, active_decode, config.decode_backlog_soft_max),
      metric("finalize_pending", ready_for_finalize, ready_for_finalize,
             config.finalize_pending_soft_max),
      metric("prepare_inflight", cpu_preparing, gpu_preparing, config.prepare_inflight_soft_max),
      metric("active_decode_requests", active_decode, active_decode, config.active_decode_soft_max),
      metric("ready_for_prefill_requests", ready_for_prefill, ready_for_prefill,
             config.ready_for_prefill_soft_max),
      metric("active_requests", cpu_preparing, streaming, config.active_request_soft_max)};
}

bool admission_allows(const AdmissionConfig& config, const ByStatus<std::int64_t>& counts) {
  return std::ranges::none_of(admission_metrics(config, counts), &AdmissionMetric::blocks);
}

}  // namespace troupe::actors
