#pragma once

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

/// Enters the wait that ends `now`, and then a turn, in a member's profile.
void note_wait(messages::Member& member, Activity activity, messages::TimePoint now);
void note_turn(messages::Member& member, Activity activity, messages::Duration took, int members);

}  // namespace troupe::actors
