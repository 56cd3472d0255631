#include "actors/actor_base.hpp"
#include "actors/cluster/ends.hpp"
#include "actors/cluster/protocol.hpp"
#include "actors/core.hpp"
#include "base/printable.hpp"
#include "troupe/codec.hpp"

namespace troupe::actors {
namespace {

using Phase = Holding::Phase;
using protocol::TaskId;

constexpr Duration status_interval = std::chrono::seconds(1);
constexpr std::size_t usual_frame = 512 << 10;  // One more output may always follow.

protocol::TaskEnding failure(const Error& error) { return {error.code(), error.what()}; }

class Agent final : public ActorBase<Agent, AgentActor> {
 public:
  static constexpr const char* role = "troupe.agent";

  Agent(caf::actor_config& actor_config, Core* core, AgentSetup setup)
      : ActorBase(actor_config, core->environment()), core_(*core), setup_(std::move(setup)) {}

  void start() {
    watch(core_.supervisor());
    setup_.transport->listen([self = handle()](std::optional<std::string> bytes) {
      caf::anon_send(self, Frame{std::move(bytes)});
    });
    setup_.transport->send(to_bytes(protocol::Hello{protocol::version, setup_.config.name}));
  }

  void on_down(const caf::down_msg& /*down*/) { part("the runtime was stopped", true); }

  void on_alarm() {
    if (now() >= leave_at_) return quit();
    if (leave_at_ != TimePoint::max()) wake_by(leave_at_);
    if (now() < status_at_) return wake_by(status_at_);  // Does nothing for none.
    status_at_ = TimePoint::max();
    auto report = std::make_shared<Collector<State>>(sender_of(StateReady{}));
    state_ = report->future();
    send(core_.supervisor(), ReportState{std::move(report)});
  }

  void let_go() {
    for (const auto& [id, task] : tasks_) {
      if (task.channel) task.channel->cancel();
    }
    tasks_.clear();
    latest_outputs_.clear();
    // They stay loaded for a while, in case the server comes back.
    for (const auto& [id, model] : models_) core_.manage(ManageModel::Action::unpin, model);
    models_.clear();
    setup_.transport->close();
    if (fail_state()) parting_.problem = death_of("agent", fail_state()).what();
    std::exchange(setup_, {}).on_parted(parting_);
  }

  void on(Frame& frame) {
    if (!frame.bytes) return quit();
    if (parting_.had_joined) {
      auto message = from_bytes<protocol::ToNode>(*frame.bytes);
      return std::visit([this](auto& heard) { hear(heard); }, message);
    }
    const auto welcome = from_bytes<protocol::Welcome>(*frame.bytes);
    if (!welcome.refusal.empty()) return part("refused: " + welcome.refusal, welcome.is_final);
    parting_.had_joined = true;
    log("joined " + setup_.transport->address() + " as " + setup_.config.name);
  }

  void on(Readable readable) { pass_on(readable.number); }

  void on(ModelNews news) {
    const auto found = models_.find(news.model);
    if (found == models_.end()) return;
    UsedModel& model = found->second;
    if (!model.load.valid()) return conclude(news.model, model.examination.get());
    const auto error = error_from([&] { model.load.get(); });
    if (!error) return examine(news.model);
    const bool differs =
        std::string_view(error->what()).starts_with(other_weights(model.name).what());
    if (differs) mismatch_ = error->what();
    // A lack of devices or memory is the node's fault, and no reason to fail the model's requests.
    const Phase failure =
        error->code() == ErrorCode::overloaded ? Phase::broken : Phase::unloadable;
    give_up(news.model, {differs ? Phase::declined : failure, error->what()});
  }

  void on(StateReady /*unused*/) {
    if (!state_.valid() || state_.wait_for(Duration()) != std::future_status::ready) return;
    const State state = state_.get();
    protocol::Status status{{}, state.memory_bytes};
    for (const DeviceState& device : state.devices)
      status.devices.push_back({device.name, device.problem, device.busy_seconds});
    tell(std::move(status));
    if (!tasks_.empty()) plan_status();
  }

  void on(LeaveWithin leave) {
    if (!parting_.had_joined) return quit();
    if (leave_at_ == TimePoint::max()) tell(protocol::Drain{});
    leave_at_ = std::min(leave_at_, now() + leave.drain);
    wake_by(leave_at_);
  }

 private:
  struct UsedModel : ModelKey {
    std::shared_ptr<const Codec> codec;
    std::future<void> load;
    std::future<Holding> examination;
    Holding told;
    // Failed tasks. Their errors reach the server only if the model is then found to be usable.
    std::vector<TaskId> in_examination;
    std::vector<TaskId> for_the_next;
  };

  struct LocalTask {
    LoadId model = 0;
    int credit = 0;
    RequestId request_number = 0;
    std::shared_ptr<Channel> channel;  // Null once it has its ending.
    std::optional<Chunk> next;         // Read ahead, since an ending needs no credit.
    std::optional<protocol::TaskEnding> ending;
    bool cancelled = false;
  };

  void log(const std::string& words) const {
    if (setup_.log) setup_.log(base::printable(words));
  }

  void tell(const protocol::ToServer& message) const { setup_.transport->send(to_bytes(message)); }

  void part(std::string problem, bool is_final) {
    parting_.problem = std::move(problem);
    parting_.is_final = is_final;
    quit();
  }

  /// Only work leads to a status report, so an idle node is silent.
  void plan_status() {
    status_at_ = std::min(status_at_, now() + status_interval);
    wake_by(status_at_);
  }

  bool is_used_otherwise(const UsedModel& model) const {
    return std::ranges::any_of(models_, [&](auto& entry) { return entry.second.is_of(model); });
  }

  void hear(protocol::Use& use) {
    UsedModel model{{nullptr, use.name, use.fingerprint}};
    const auto refusal = error_from([&] {
      const std::vector<std::string>& allowed = setup_.config.models;
      if (!allowed.empty() && std::ranges::count(allowed, use.name) == 0)
        throw std::runtime_error("it is not among the node's models");
      model.endpoint = core_.endpoint_for(use.kind);
      model.codec = model.endpoint->adapter->codec();
      if (!model.codec) throw std::runtime_error("the node's adapter has no codec");
    });
    if (refusal) return give_up(use.model, {Phase::declined, refusal->what()}, use.name);
    // The server asks a second time when it reloads.
    const auto action =
        is_used_otherwise(model) ? ManageModel::Action::reload : ManageModel::Action::load;
    model.load = core_.manage(action, model, sender_of(ModelNews{use.model}));
    models_.emplace(use.model, std::move(model));
  }

  void hear(protocol::Drop& drop) {
    const auto dropped = models_.extract(drop.model);
    if (dropped && !is_used_otherwise(dropped.mapped()))
      core_.manage(ManageModel::Action::unload, dropped.mapped());
    leave_if_useless();
    plan_status();
  }

  void examine(LoadId id) {
    UsedModel& model = models_.at(id);
    if (model.examination.valid()) return;
    model.in_examination = std::exchange(model.for_the_next, {});
    auto report = std::make_shared<Collector<Holding>>(sender_of(ModelNews{id}));
    model.examination = report->future();
    send(core_.supervisor(), Examine{model, std::move(report)});
  }

  void conclude(LoadId id, Holding holding) {
    if (holding.phase != Phase::ready)
      return give_up(id, {Phase::broken, holding.problem.empty() ? "it is gone" : holding.problem});
    UsedModel& model = models_.at(id);
    const int usual_room = 2 * holding.batch_limit + holding.devices * config().segments_ahead;
    holding.room = setup_.config.room > 0 ? setup_.config.room : usual_room;
    if (model.told.phase != Phase::ready) log("serves " + model.name);
    if (std::exchange(model.told, holding) != holding) tell(protocol::Holds{id, holding});
    for (const TaskId task : std::exchange(model.in_examination, {}))
      tell(protocol::Outputs{task, {}, std::move(tasks_.extract(task).mapped().ending)});
    if (!model.for_the_next.empty()) examine(id);
    plan_status();
  }

  /// The server takes the model's work back, and may ask for the model again.
  void give_up(LoadId id, const Holding& holding, std::string name = {}) {
    if (const auto model = models_.extract(id)) name = model.mapped().name;
    std::erase_if(tasks_, [&](const auto& entry) {
      const LocalTask& task = entry.second;
      if (task.model == id && task.channel) task.channel->cancel();
      return task.model == id;
    });
    log("does not serve " + name + ": " + holding.problem);
    tell(protocol::Holds{id, holding});
    leave_if_useless();
    plan_status();
  }

  /// A node whose weights all differ from the server's exits, so that its operator notices.
  void leave_if_useless() {
    if (mismatch_.empty() || !models_.empty()) return;
    parting_.problem = "refused: " + mismatch_;
    parting_.is_final = true;
    on(LeaveWithin{setup_.config.drain});
  }

  std::shared_ptr<Channel> submit(protocol::Run& run, const UsedModel& model) {
    bytes::require(run.way <= Way::staged && run.pace <= Pace::playing);
    auto submission = std::make_shared<Submission>();
    submission->endpoint = model.endpoint;
    submission->request = {.kind = model.endpoint->kind,
                           .model = model.name,
                           .payload = model.codec->decode_input(run.input),
                           .priority = run.priority,
                           .timeout = run.time_left,
                           .caller = std::move(run.caller),
                           .id = run.request_id,
                           .stream = run.stream,
                           .options = std::move(run.options)};
    submission->way = run.way;
    submission->key = std::move(run.key);
    submission->arrival = now();
    if (run.time_left) submission->due = now() + *run.time_left;
    submission->wanted_fingerprint = model.wanted_fingerprint;
    submission->served = run.served;
    submission->continues = run.continues;
    submission->stays = run.stays;
    submission->pace = run.pace;
    if (run.wanted_in) submission->wanted_by = now() + *run.wanted_in;
    // Ids must differ between a request's segments, and from those of an earlier agent's runs.
    std::string unique_id =
        run.request_id + "/" + std::to_string(id()) + "." + std::to_string(run.task);
    return core_.admit(
        std::move(submission), std::move(unique_id),
        [wake = sender_of(Readable{run.task})](Channel&) { wake(); }, Core::Reader::handle);
  }

  void hear(protocol::Run& run) {
    const auto model = models_.find(run.model);
    if (model == models_.end()) return;  // The server will hear that it is not served.
    LocalTask& task = tasks_[run.task] = {run.model, run.credit, run.request_number};
    if (run.stays) latest_outputs_.try_emplace(run.request_number);
    if (const auto error = error_from([&] { task.channel = submit(run, model->second); }))
      end({run.task, {}, failure(*error)});
    plan_status();
  }

  void hear(protocol::More& more) {
    if (const auto found = tasks_.find(more.task); found != tasks_.end())
      found->second.credit += more.credit;
    pass_on(more.task);
  }

  void hear(protocol::Cancel& cancel) {
    const auto found = tasks_.find(cancel.task);
    if (found == tasks_.end() || !found->second.channel) return;
    found->second.cancelled = true;
    found->second.channel->cancel();
    pass_on(cancel.task);
  }

  void hear(protocol::Release& release) { latest_outputs_.erase(release.request_number); }

  static protocol::TaskEnding ending_of(Ending& ending) {
    protocol::TaskEnding ended;
    if (ending.cancelled) ended = failure(Error(ErrorCode::stopped, "the node cancelled it"));
    if (ending.error) ended = failure(*ending.error);
    ended.finish_reason = std::move(ending.finish_reason);
    ended.profile = std::move(ending.profile);
    return ended;
  }

  /// Reads as far as credit and the size of a frame allow. Returns whether there may be more.
  bool read(LocalTask& task, protocol::Outputs& news) {
    std::size_t size = 0;
    for (; size < usual_frame; task.next.reset()) {
      if (!task.next) task.next = task.channel->try_pop();
      if (!task.next) return false;
      if (auto* ending = std::get_if<Ending>(&*task.next)) {
        news.ending = ending_of(*ending);
        return false;
      }
      if (task.cancelled) continue;
      if (task.credit == 0) return false;
      Payload& output = std::get<Data>(*task.next).payload;
      std::string bytes = models_.at(task.model).codec->encode_output(output);
      if (const auto kept = latest_outputs_.find(task.request_number);
          kept != latest_outputs_.end())
        kept->second = std::move(output);
      protocol::require_portable(bytes.size(), "an output");
      size += 8 + bytes.size();
      news.outputs.push_back(std::move(bytes));
      --task.credit;
    }
    return true;
  }

  void pass_on(TaskId id) {
    const auto found = tasks_.find(id);
    if (found == tasks_.end() || !found->second.channel) return;
    for (bool more = true; more;) {
      protocol::Outputs news{id};
      if (const auto error = error_from([&] { more = read(found->second, news); })) {
        found->second.channel->fail(*error);
        news.ending = failure(*error);
      }
      if (news.ending) return end(std::move(news));
      if (!news.outputs.empty()) tell(std::move(news));
    }
  }

  void end(protocol::Outputs news) {
    LocalTask& task = tasks_.at(news.task);
    const auto code = news.ending ? news.ending->code : std::nullopt;
    if (!code || code == ErrorCode::invalid_input || task.cancelled) {
      tasks_.erase(news.task);
      return tell(std::move(news));
    }
    task.channel = nullptr;
    task.ending = std::exchange(news.ending, std::nullopt);
    models_.at(task.model).for_the_next.push_back(news.task);
    examine(task.model);
    if (!news.outputs.empty()) tell(std::move(news));
  }

  Core& core_;
  AgentSetup setup_;
  Parting parting_;
  std::map<LoadId, UsedModel> models_;  // Loading or ready.
  std::map<TaskId, LocalTask> tasks_;
  // For requests whose segments stay on one node. A `StreamingModel` keeps their state meanwhile.
  std::map<RequestId, Payload> latest_outputs_;
  std::string mismatch_;  // Of the last model whose files differed.
  std::future<State> state_;
  TimePoint status_at_ = TimePoint::max();
  TimePoint leave_at_ = TimePoint::max();
};

}  // namespace

std::function<void(Duration)> spawn_agent(Core& core, AgentSetup setup) {
  return [agent = core.system().spawn<Agent>(&core, std::move(setup))](Duration drain) {
    caf::anon_send(agent, LeaveWithin{drain});
  };
}

}  // namespace troupe::actors
