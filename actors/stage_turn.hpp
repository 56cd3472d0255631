#pragma once

#include <span>

#include "messages/values.hpp"

namespace troupe::actors {

/// One turn of a stage. While it runs, the stage may only read `members`.
struct StageTurn {
  Activity activity = Activity::prepare;
  std::vector<messages::Member> members;
  std::vector<Progress> progress;

  /// On the device's thread. Throws what the model throws.
  void run();
};

Need need_of(Activity activity);

/// What each member cost of a turn. Preparing takes longer for a longer input, which is judged
/// by its KV cache. In the other stages the parts are equal.
std::vector<messages::Duration> parts_of_turn(std::span<const messages::Member> members,
                                              Activity activity, messages::Duration took);

/// These add to a member's profile: the wait that ends `now`, and the turn that followed it.
void note_wait(messages::Member& member, Activity activity, messages::TimePoint now);
void note_turn(messages::Member& member, Activity activity, messages::Duration took, int members);

}  // namespace troupe::actors
