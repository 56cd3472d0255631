#pragma once

#include <string_view>

#include "server/catalogue.hpp"
#include "troupe/state.hpp"

namespace troupe::server {

/// "ready", "loading" or "unloaded". During a reload the old weights still make it ready.
inline std::string_view status_of(const AllowedModel& model, const State& state) {
  std::string_view status = "unloaded";
  for (const ModelState& each : state.models) {
    if (each.endpoint_kind != model.kind || each.model_name != model.resident) continue;
    if (each.phase == "ready") return "ready";
    if (each.phase != "draining") status = "loading";
  }
  return status;
}

}  // namespace troupe::server
