#include "actors/actor_base.hpp"
#include "actors/cluster/ends.hpp"
#include "actors/cluster/protocol.hpp"
#include "actors/core.hpp"
#include "base/printable.hpp"
#include "troupe/codec.hpp"

namespace troupe::actors {
namespace {

constexpr Duration hello_limit = std::chrono::seconds(10);

/// Stands for one node among the supervisor's workers. Whatever a node sends after its link has
/// quit reaches nobody, so a late answer is dropped.
class Link final : public ActorBase<Link, LinkActor> {
 public:
  static constexpr const char* role = "troupe.link";

  Link(caf::actor_config& actor_config, SharedEnvironment environment, SupervisorActor supervisor,
       LinkSetup setup)
      : ActorBase(actor_config, std::move(environment)),
        supervisor_(std::move(supervisor)),
        setup_(std::move(setup)) {}

  void start() {
    watch(supervisor_);
    wake_by(now() + hello_limit);
    setup_.transport->listen([self = handle()](std::optional<std::string> bytes) {
      caf::anon_send(self, Frame{std::move(bytes)});
    });
  }

  void on_down(const caf::down_msg& down) {
    if (const auto ended = staying_.extract(down.source))
      return tell(protocol::Release{ended.mapped()});
    dismissed_ = true;
    quit();
  }

  void on_alarm() {
    if (!has_joined_ || awaits_only_readers()) quit();
  }

  void let_go() {
    if (has_joined_) {
      const std::string fault = fail_state() ? death_of("link", fail_state()).what() : "";
      log((dismissed_ ? "has left" : "is lost") + (fault.empty() ? "" : ": " + fault) +
          (tasks_.empty() ? "" : ", with " + std::to_string(tasks_.size()) + " segments undone"));
    }
    setup_.transport->close();
    tasks_.clear();
    staying_.clear();
    supervisor_ = nullptr;
    setup_ = {};
  }

  void on(Frame& frame) {
    if (!frame.bytes) return quit();
    if (!has_joined_) return greet(from_bytes<protocol::Hello>(*frame.bytes));
    auto message = from_bytes<protocol::ToServer>(*frame.bytes);
    std::visit([this](auto& heard) { hear(heard); }, message);
  }

  void on(UseModel& use) {
    models_[use.id] = use.name;
    tell(protocol::Use{use.id, std::move(use.kind), std::move(use.name),
                       std::move(use.fingerprint)});
  }

  void on(DropModel& drop) {
    if (models_.erase(drop.id) > 0) tell(protocol::Drop{drop.id});
  }

  void on(Dismiss /*unused*/) { dismissed_ = true; }
  void on(UseDevice& /*unused*/) {}
  void on(ReportState& /*unused*/) {}

  void on(StartSegment& start) {
    if (!models_.contains(start.replica)) return;  // The supervisor is about to take it back.
    const SegmentId segment = start.claim.segment;
    const protocol::TaskId id = ++last_task_;
    if (const auto error = error_from([&] { tell(order_for(id, start)); })) {
      start.submission->channel->fail(*error);
      return slot_changes_.push_back({segment, SlotChange::left});
    }
    ids_[segment] = id;
    tasks_[id] = {start.claim,       start.replica,   std::move(start.submission), start.request,
                  start.policy_wait, start.slot_wait, config().max_unread_chunks};
    if (start.stays && staying_.emplace(start.request.address(), segment.request).second)
      watch(start.request);
    // The node can't see the channel, so the request must know whom to tell when it drops a draft.
    if (start.claim.is_draft) send(start.request, SegmentProgress{segment.index, {}, handle()});
    if (segment.index == 0) send(supervisor_, Reached{{segment.request}, Status::running});
  }

  /// The slots stay taken until the node has let go.
  void on(Withdraw& withdraw) {
    for (auto next = ids_.lower_bound({withdraw.id, 0});
         next != ids_.end() && next->first.request == withdraw.id; ++next) {
      RemoteTask& task = tasks_.at(next->second);
      if (task.is_cancelled || !task.submission->has_dropped(task.claim)) continue;
      task.is_cancelled = true;
      tell(protocol::Cancel{next->second});
    }
  }

  void on(Credit& credit) {
    const auto found = ids_.find(credit.segment);
    if (found == ids_.end()) return;
    RemoteTask& task = tasks_.at(found->second);
    task.owed += credit.outputs;
    pay(found->second, task);
  }

  void settle() {
    report_slots();
    if (!dismissed_) return;
    if (tasks_.empty()) return quit();
    awaits_only_readers() ? wake_by(now() + config().slow_reader_grace) : clear_alarm();
  }

 private:
  struct RemoteTask {
    Claim claim;
    LoadId model = 0;
    std::shared_ptr<const Submission> submission;
    RequestActor request;
    Duration policy_wait{};
    Duration slot_wait{};
    int credit = 0;  // Outputs that the node may still send. At 0 the segment is paused.
    int owed = 0;
    bool is_cancelled = false;
  };

  void log(const std::string& words) const {
    if (!setup_.log) return;
    setup_.log(
        base::printable("node " + name_ + " at " + setup_.transport->address() + " " + words));
  }

  void tell(const protocol::ToNode& message) const { setup_.transport->send(to_bytes(message)); }

  /// A node that is leaving does not stay for readers that have stopped. Their segments run again.
  bool awaits_only_readers() const {
    return dismissed_ &&
           std::ranges::all_of(tasks_, [](auto& task) { return task.second.credit == 0; });
  }

  void report_slots() {
    if (!slot_changes_.empty()) send(supervisor_, SlotsChanged{std::exchange(slot_changes_, {})});
  }

  void greet(const protocol::Hello& hello) {
    name_ = hello.name.substr(0, protocol::longest_name);
    protocol::Welcome welcome;
    if (hello.version != protocol::version) {
      welcome = {"the node speaks protocol version " + std::to_string(hello.version) +
                     ", and the server version " + std::to_string(protocol::version),
                 true};
    } else if (!setup_.place) {
      welcome = {"the server has cluster.max_nodes already"};
    }
    setup_.transport->send(to_bytes(welcome));
    has_joined_ = welcome.refusal.empty();
    log(has_joined_ ? "has joined" : "is refused: " + welcome.refusal);
    if (!has_joined_) return quit();
    clear_alarm();
    send(supervisor_, NodeJoined{handle(), name_, setup_.transport->address()});
  }

  protocol::Run order_for(protocol::TaskId id, const StartSegment& start) {
    const Submission& submission = *start.submission;
    const Request& request = submission.request;
    const Claim& claim = start.claim;
    protocol::Run run{.task = id,
                      .model = start.replica,
                      .way = submission.way,
                      .key = submission.key,
                      .input = submission.endpoint->codec->encode_input(
                          start.input.kept ? *start.input.kept : request.payload),
                      .credit = config().max_unread_chunks,
                      .request_id = request.id,
                      .caller = request.caller,
                      .options = request.options,
                      .stream = request.stream,
                      .priority = claim.priority,
                      .served = claim.served,
                      .continues = claim.segment.index > 0,
                      .stays = start.stays,
                      .request_number = claim.segment.request,
                      .pace = claim.pace};
    if (claim.due && claim.due != submission.due) run.wanted_in = *claim.due - now();
    if (submission.due) run.time_left = *submission.due - now();
    std::size_t bytes = run.input.size();
    for (const auto& [name, value] : run.options) bytes += 16 + name.size() + value.size();
    protocol::require_portable(bytes, "an input");
    return run;
  }

  /// Credit goes out once half of it is spent, which spares most segments a message.
  void pay(protocol::TaskId id, RemoteTask& task) {
    if (task.owed == 0 || task.owed < task.credit) return;
    const auto on_room = [self = handle(), segment = task.claim.segment] {
      caf::anon_send(self, Credit{segment});
    };
    if (task.submission->way != Way::staged && !task.submission->channel->has_room(on_room)) return;
    if (task.credit == 0) slot_changes_.push_back({task.claim.segment, SlotChange::resumed});
    task.credit += task.owed;
    tell(protocol::More{id, std::exchange(task.owed, 0)});
  }

  static Ending ending_of(protocol::TaskEnding ended, const RemoteTask& task) {
    Ending ending{.finish_reason = std::move(ended.finish_reason),
                  .profile = std::move(ended.profile)};
    if (ended.code) ending.error.emplace(std::min(*ended.code, ErrorCode::internal), ended.error);
    ending.profile.engine_policy_wait_ms += milliseconds_of(task.policy_wait);
    ending.profile.engine_prepare_queue_admission_wait_ms += milliseconds_of(task.slot_wait);
    return ending;
  }

  static std::vector<Payload> decoded(const std::vector<std::string>& outputs,
                                      const Submission& submission) {
    std::vector<Payload> payloads;
    const auto error = error_from([&] {
      for (const std::string& bytes : outputs)
        payloads.push_back(submission.endpoint->codec->decode_output(bytes));
    });
    if (error) submission.channel->fail(*error);
    return payloads;
  }

  void pass_on(RemoteTask& task, SegmentProgress progress) {
    Channel& channel = *task.submission->channel;
    task.submission->note_progress();
    if (task.submission->way == Way::staged && !(progress.ending && progress.ending->error))
      return send(task.request, std::move(progress));
    if (task.submission->way != Way::staged) {
      task.owed += static_cast<int>(progress.outputs.size());
      for (Payload& output : progress.outputs) channel.push(std::move(output));
    }
    if (progress.ending) channel.ask_to_end(std::move(*progress.ending));
  }

  void hear(protocol::Outputs& heard) {
    RemoteTask& task = tasks_.at(heard.task);
    const auto count = static_cast<int>(heard.outputs.size());
    bytes::require(count <= task.credit);
    SegmentProgress progress{task.claim.segment.index, decoded(heard.outputs, *task.submission),
                             handle()};
    if (heard.ending) {
      progress.ending = ending_of(std::move(*heard.ending), task);
      progress.device_time = std::chrono::duration_cast<Duration>(
          std::chrono::duration<double, std::milli>(progress.ending->profile.device_share_ms));
    }
    const Duration device_time = progress.device_time;
    // The error that ends a cancelled draft must not end its request.
    if (!task.is_cancelled) pass_on(task, std::move(progress));
    if (!heard.ending) {
      task.credit -= count;
      if (task.credit == 0) slot_changes_.push_back({task.claim.segment, SlotChange::paused});
      return pay(heard.task, task);
    }
    if (task.credit == 0) slot_changes_.push_back({task.claim.segment, SlotChange::resumed});
    slot_changes_.push_back({task.claim.segment, SlotChange::left, device_time});
    ids_.erase(task.claim.segment);
    tasks_.erase(heard.task);
  }

  void hear(protocol::Holds& holds) {
    const auto model = models_.find(holds.model);
    if (model == models_.end()) return;
    const Holding& holding = holds.holding;
    if (holding.phase == Holding::Phase::ready) {
      bytes::require(holding.devices > 0 && holding.batch_limit > 0 && holding.room > 0);
    } else {
      bytes::require(holding.phase > Holding::Phase::ready &&
                     holding.phase <= Holding::Phase::declined);
      log("does not serve " + model->second + ": " + holding.problem);
      models_.erase(model);
      std::erase_if(ids_,
                    [&](auto& entry) { return tasks_.at(entry.second).model == holds.model; });
      std::erase_if(tasks_, [&](auto& entry) { return entry.second.model == holds.model; });
    }
    send(supervisor_, NodeHolds{holds.model, std::move(holds.holding)});
  }

  void hear(protocol::Status& status) {
    send(supervisor_, NodeStatus{std::move(status.devices), status.memory_bytes});
  }

  void hear(protocol::Drain /*unused*/) { send(supervisor_, NodeDrains{}); }

  SupervisorActor supervisor_;
  LinkSetup setup_;
  std::string name_;
  bool has_joined_ = false;
  bool dismissed_ = false;
  std::map<LoadId, std::string> models_;  // Loading or ready, with their names.
  std::map<protocol::TaskId, RemoteTask> tasks_;
  std::map<SegmentId, protocol::TaskId> ids_;
  std::map<caf::actor_addr, RequestId> staying_;  // Requests for which the node may keep state.
  protocol::TaskId last_task_ = 0;
  std::vector<SlotChange> slot_changes_;
};

}  // namespace

void spawn_link(Core& core, LinkSetup setup) {
  core.system().spawn<Link>(core.environment(), core.supervisor(), std::move(setup));
}

}  // namespace troupe::actors
