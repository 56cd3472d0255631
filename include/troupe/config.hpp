#pragma once

#include <chrono>

namespace troupe {

/// Who goes first when work competes.
struct SchedulingConfig {
  /// Requests count as equally served below this much device time, and within each doubling of it.
  std::chrono::milliseconds service_quantum{250};
  /// Each such wait halves the device time that is held against a request.
  std::chrono::milliseconds service_ageing{1000};
  /// Each such wait raises a request's priority by one, so that nobody starves.
  std::chrono::milliseconds priority_ageing{10000};
  /// Among equals, a stage that has waited this long for the device goes next.
  std::chrono::milliseconds stage_ageing{100};
  /// Decode turns in a row before a waiting stage has the device again.
  int decode_burst = 2;
};

struct RuntimeConfig {
  /// Requests that have not ended. One more ends at once with `ErrorCode::overloaded`.
  int max_requests = 100'000;
  /// Segments that one session decodes together. Others wait for a place.
  int max_batch = 16;
  /// Segments, beyond `max_batch`, that are cut ahead for each model. Other requests wait uncut.
  int segments_ahead = 4;
  /// Segments of one request that are cut and not yet joined.
  int max_segments_per_request = 12;
  /// Chunks that a caller may leave unread before its request stops cutting.
  int max_unread_chunks = 16;
  /// Threads that cut input, which may block. When all do, other requests wait uncut.
  int reader_threads = 4;
  /// Threads for all other work off the device.
  int worker_threads = 2;
  /// How long `stop` waits for a thread's job before it goes ahead without that thread.
  std::chrono::milliseconds stop_grace{5000};
  SchedulingConfig scheduling;
};

}  // namespace troupe
