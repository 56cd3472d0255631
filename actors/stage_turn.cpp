#include "actors/stage_turn.hpp"

#include <algorithm>
#include <functional>

namespace troupe::actors {
namespace {

struct StageTraits {
  Need need;
  std::vector<Progress> (StagedModel::*work)(StagedModel::Batch);
  double Profile::* wait;
  double Profile::* time;
};

const StageTraits& traits_of(Activity activity) {
  static constexpr std::array<StageTraits, 4> stages{{
      {Need::prepare, &StagedModel::prepare, &Profile::engine_gpu_prepare_queue_wait_ms,
       &Profile::prepare_wall_ms},
      {Need::dispatch, &StagedModel::prefill, &Profile::engine_dispatch_wait_ms,
       &Profile::prefill_ms},
      {Need::decode, &StagedModel::step, &Profile::queue_wait_ms, &Profile::decode_ms},
      {Need::finalize, &StagedModel::finalize, &Profile::finalize_wait_ms, &Profile::synth_ms},
  }};
  return stages.at(static_cast<int>(activity));
}

}  // namespace

void StageTurn::run() {
  std::vector<Sequence*> batch;
  batch.reserve(members.size());
  for (const auto& member : members) batch.push_back(member.box->sequence.get());
  progress = std::invoke(traits_of(activity).work, members.front().box->staged(), batch);
  if (progress.size() != batch.size()) {
    throw Error(ErrorCode::internal, "a turn did not report on every member of its batch");
  }
}

Need need_of(Activity activity) { return traits_of(activity).need; }

std::vector<messages::Duration> parts_of_turn(std::span<const messages::Member> members,
                                              Activity activity, messages::Duration took) {
  const auto weight = [&](const messages::Member& member) {
    return activity == Activity::prepare ? std::max<double>(1, member.kv_cache_bytes) : 1.0;
  };
  double total = 0;
  for (const messages::Member& member : members) total += weight(member);
  std::vector<messages::Duration> parts;
  parts.reserve(members.size());
  for (const messages::Member& member : members)
    parts.push_back(duration_cast<messages::Duration>(took * (weight(member) / total)));
  return parts;
}

void note_wait(messages::Member& member, Activity activity, messages::TimePoint now) {
  member.profile.*traits_of(activity).wait += messages::milliseconds_of(now - member.queued_at);
  if (activity == Activity::dispatch && !member.dispatched_at) member.dispatched_at = now;
}

void note_turn(messages::Member& member, Activity activity, messages::Duration took, int members) {
  Profile& profile = member.profile;
  profile.*traits_of(activity).time += messages::milliseconds_of(took);
  member.device_time += took / members;
  profile.device_share_ms = messages::milliseconds_of(member.device_time);
  if (activity == Activity::decode) ++profile.decode_steps;
  if (activity != Activity::prepare) return;
  profile.engine_gpu_prepare_batch_size =
      std::max<double>(profile.engine_gpu_prepare_batch_size, members);
}

}  // namespace troupe::actors
