#pragma once

#include "tests/simulation/script.hpp"

namespace troupe::simulation {

/// The payload of a segment that was cut.
struct ScriptedSegment {
  Script script;
  int index = 0;
};

/// An input that was not cut is its own first segment.
inline ScriptedSegment segment_in(const Payload& payload) {
  const auto* whole = std::any_cast<Script>(&payload);
  return whole != nullptr ? ScriptedSegment{*whole} : std::any_cast<ScriptedSegment>(payload);
}

/// Throws or hangs, if this is where the script says so.
void act_out(Ledger& ledger, const Script& script, Site site);

/// It runs in all four ways. `work` is held for as long as anything of it lives.
std::shared_ptr<Model> load_scripted_model(Ledger& ledger, const Replica& replica,
                                           std::shared_ptr<void> work);

}  // namespace troupe::simulation
