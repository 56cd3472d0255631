#pragma once

#include <map>
#include <string>

namespace troupe {

using Figures = std::map<std::string, double>;

/// Where a request's time went. A turn counts in full for each member of its batch, and the
/// segments of a request add up, so the parts can exceed `request_total_ms`.
struct Profile {
  double engine_policy_wait_ms = 0;                   ///< Held back by an admission limit.
  double engine_prepare_queue_admission_wait_ms = 0;  ///< For the model to load, and for a slot.
  double engine_gpu_prepare_queue_wait_ms = 0;        ///< For a place, and for prepare turns.
  double engine_dispatch_wait_ms = 0;                 ///< For prefill turns.
  double queue_wait_ms = 0;                           ///< For decode steps, or for its run.
  double finalize_wait_ms = 0;

  double prepare_wall_ms = 0;  ///< Cutting, preprocessing and prepare turns.
  double prefill_ms = 0;
  double decode_ms = 0;
  double synth_ms = 0;  ///< Finalize turns and postprocessing.
  double run_ms = 0;    ///< A serial or fixed-batch run.
  double pack_ms = 0;   ///< Joining the outputs.

  double device_share_ms = 0;  ///< Its turns, each divided by the size of its batch.

  double worker_total_ms = 0;     ///< From the start of prefill, or the wait for a run, to the end.
  double worker_residual_ms = 0;  ///< What of that is in none of the figures above.
  double worker_other_ms = 0;     ///< The residual and the wait for finalize.
  double request_total_ms = 0;

  double decode_steps = 0;
  double engine_gpu_prepare_batch_size = 0;           ///< The largest.
  double engine_dispatch_queue_depth_on_enqueue = 0;  ///< The deepest.

  Figures figures;  ///< What the model or the caller added.

  /// Adds the profile of a later part of the same request. Its `figures` replace those here.
  void add(const Profile& later);
  /// Every member by its name, and `figures`, which win.
  Figures by_name() const;
};

}  // namespace troupe
