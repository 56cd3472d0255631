#include "config/validate.hpp"

#include <cstdint>
#include <string>

#include "troupe/error.hpp"

namespace troupe::config {
namespace {

void require(const std::string& name, std::int64_t value, std::int64_t least, std::int64_t most) {
  if (value >= least && value <= most) return;
  throw Error(ErrorCode::invalid_input, name + " is " + std::to_string(value) + ", but must be " +
                                            std::to_string(least) + " to " + std::to_string(most));
}

void require(const std::string& name, std::chrono::milliseconds wait, int least) {
  constexpr std::chrono::milliseconds day = std::chrono::hours(24);
  require(name + " in milliseconds", wait.count(), least, day.count());
}

}  // namespace

void validate(const RuntimeConfig& config) {
  require("max_requests", config.max_requests, 1, 10'000'000);
  require("max_batch", config.max_batch, 1, 4096);
  require("segments_ahead", config.segments_ahead, 0, 4096);
  require("max_segments_per_request", config.max_segments_per_request, 1, 4096);
  require("max_unread_chunks", config.max_unread_chunks, 1, 1'000'000);
  require("reader_threads", config.reader_threads, 1, 1024);
  require("worker_threads", config.worker_threads, 1, 1024);
  require("stop_grace", config.stop_grace, 0);
  require("service_quantum", config.scheduling.service_quantum, 1);
  require("service_ageing", config.scheduling.service_ageing, 1);
  require("priority_ageing", config.scheduling.priority_ageing, 1);
  require("stage_ageing", config.scheduling.stage_ageing, 0);
  require("decode_burst", config.scheduling.decode_burst, 1, 1'000'000);
}

}  // namespace troupe::config
