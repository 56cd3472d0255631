#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <string>

// Every limit, wait and policy of a runtime. config/troupe.yaml explains each under the same name.
namespace troupe {

using Milliseconds = std::chrono::milliseconds;

/// Who goes first when work competes, and when a batch is worth running.
struct SchedulingConfig {
  Milliseconds service_quantum{250};
  Milliseconds service_ageing = std::chrono::seconds(1);
  Milliseconds priority_ageing = std::chrono::seconds(10);
  Milliseconds stage_ageing{100};
  int decode_burst = 2;
  Milliseconds run_turn_budget{1};
  int prepare_batch_max_items = 8;
  Milliseconds micro_batch_wait{5};
  int finalize_batch_max_items = 16;
  Milliseconds finalize_batch_wait{2};
  Milliseconds due_horizon = std::chrono::seconds(5);
  Milliseconds listener_lead = std::chrono::seconds(2);
};

/// While one of these is reached, new requests wait before they start. 0 is no limit.
struct AdmissionConfig {
  bool enabled = true;
  int decode_backlog_soft_max = 0;
  int finalize_pending_soft_max = 0;
  int prepare_inflight_soft_max = 0;
  int active_decode_soft_max = 0;
  int ready_for_prefill_soft_max = 0;
  int active_request_soft_max = 0;
};

struct ModelsConfig {
  std::size_t memory_budget = 0;  ///< Bytes; 0 for all that the process may use.
  int max_models = 64;
  Milliseconds idle_unload = std::chrono::minutes(15);
  Milliseconds room_wait = std::chrono::minutes(5);
  Milliseconds load_limit = std::chrono::hours(6);
};

/// For an actor that has died.
struct RestartsConfig {
  Milliseconds first_delay{10};
  Milliseconds longest_delay = std::chrono::seconds(5);
  int limit = 5;
  Milliseconds window = std::chrono::minutes(1);
};

struct ReportsConfig {
  int recent_limit = 64;
  int listed_requests = 1000;
  int timeline_turns = 10'000;
};

struct RuntimeConfig {
  int max_requests = 100'000;
  int max_batch = 0;  ///< 0 for each replica's `usual_batch`.
  int segments_ahead = 4;
  int max_segments_per_request = 0;  ///< 0 for three quarters of a model's batch limits together.
  int max_unread_chunks = 16;
  int max_buffered_chunks = 65'536;
  int max_sessions = 64;
  int max_workflow_segments = 256;

  int reader_threads = 0;  ///< 0 for one for each usable core, and at least 4.
  int worker_threads = 0;  ///< Likewise, and at least 2.
  int loader_threads = 4;
  int callback_threads = 16;
  int spare_threads = 256;
  Milliseconds blocked_after{500};

  Milliseconds stall_limit = std::chrono::minutes(10);
  Milliseconds turn_limit = std::chrono::minutes(5);
  Milliseconds slow_reader_grace = std::chrono::seconds(5);
  Milliseconds stop_grace = std::chrono::seconds(5);

  SchedulingConfig scheduling;
  AdmissionConfig admission;
  ModelsConfig models;
  RestartsConfig restarts;
  ReportsConfig reports;

  /// Called once for each device that is lost, on a runtime thread. `stop` waits for it up to
  /// `stop_grace`. It has no key in a file.
  std::function<void(const std::string& device, const std::string& reason)> on_device_lost;
};

}  // namespace troupe
