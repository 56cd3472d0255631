#include "tests/simulation/scripted_model.hpp"

#include <algorithm>

namespace troupe::simulation {
namespace {

const Script& script_of(const Task& task) {
  return std::any_cast<const Script&>(task.request().payload);
}

bool fails_at(const Script& script, Site site) {
  return script.fault == Fault::fails && script.site == site;
}

Error scripted_error() { return {ErrorCode::invalid_input, "a scripted error"}; }

/// One loaded model's books.
struct Load {
  Ledger& ledger;
  std::string name;
  ModelTraits traits;
  int number = 0;
  std::size_t cache_held = 0;
};

/// Holds the device for as long as it lives, and checks the batch.
class Turn {
 public:
  Turn(const Load& load, Site site, std::vector<const Script*> members)
      : load_(load), site_(site), members_(std::move(members)) {
    Ledger& ledger = load.ledger;
    ledger.require(ledger.busy_devices.insert(load.traits.device).second, "turns overlap");
    const int usual = ledger.batch_limit(load.traits.device);
    const int most = load.traits.max_batch > 0 ? std::min(load.traits.max_batch, usual) : usual;
    ledger.require(!members_.empty() && std::ssize(members_) <= most,
                   "a batch is empty or too large");
    std::string& names =
        ledger.turns.emplace_back(site, load.name, ledger.world.now(), "", load.traits.device)
            .members;
    std::set<std::string> requests;
    for (const Script* script : members_) {
      names += script->name;
      ledger.require(script->key == members_.front()->key && script->way == members_.front()->way,
                     "a batch is mixed");
      if (requests.insert(script->name).second) note_member(*script);
    }
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() { load_.ledger.busy_devices.erase(load_.traits.device); }

  void take_time() const {
    const Duration cost = std::ranges::max(members_, {}, &Script::cost)->cost;
    load_.ledger.world.spend(cost);
    for (const Script* script : members_)
      load_.ledger.accounts[script->name].device_time += cost / std::ssize(members_);
    load_.ledger.use(load_.traits.device);
    if (site_ == Site::step && load_.ledger.is_of_a_node() &&
        std::ranges::any_of(members_, &Script::crashes_nodes))
      load_.ledger.crash();
  }

  /// `affected` share the fate of a member that throws or hangs.
  void act_out_faults(const std::vector<const Script*>& affected) const {
    for (const Script* script : members_) {
      if (script->site != site_ || script->fault < Fault::throws) continue;
      for (const Script* other : affected)
        load_.ledger.accounts[other->name].in_faulty_batch = true;
      act_out(load_.ledger, *script, site_);
    }
  }

 private:
  void note_member(const Script& script) const {
    Ledger& ledger = load_.ledger;
    const std::string& device = load_.traits.device;
    Ledger::Account& account = ledger.accounts[script.name];
    account.load = load_.number;
    if (ledger.is_of_a_node()) return;  // There each segment, and each rerun, is a request.
    const int earlier = std::exchange(account.load_on[device], load_.number);
    ledger.require(earlier == 0 || earlier == load_.number, script.name + " ran on two loads");
    ledger.require(script.way == Way::staged || account.load_on.size() == 1,
                   script.name + " ran on two devices");
    // One turn may have been on its way.
    ledger.require(!account.ended || ++account.turns_after_ending[device] == 1,
                   script.name + " runs on after its ending");
  }

  const Load& load_;
  Site site_;
  std::vector<const Script*> members_;
};

template <class Range>
std::vector<const Script*> scripts_of(const Range& tasks) {
  std::vector<const Script*> scripts;
  scripts.reserve(tasks.size());
  for (const Task* task : tasks) scripts.push_back(&script_of(*task));
  return scripts;
}

/// Does a task's step, counted from 0. Returns whether it has more.
bool advance(Ledger& ledger, Task& task, int step) {
  const Script& script = script_of(task);
  if (task.is_over() || step >= script.steps) return false;
  if (fails_at(script, Site::step)) {
    task.fail(scripted_error());
    return false;
  }
  const bool last = step + 1 == script.steps;
  Ledger::Account& account = ledger.accounts[script.name];
  if (script.emits_steps || last) task.emit(script.emits_steps ? step : 0);
  if (last && (script.says_finished || script.way == Way::continuous)) {
    account.finished = !task.is_over();
    task.finish("scripted");
  }
  return !last;
}

class ScriptedBatch final : public ContinuousBatch {
 public:
  explicit ScriptedBatch(Load& load) : load_(load) { ++load_.ledger.batches_opened; }

  ScriptedBatch(const ScriptedBatch&) = delete;
  ScriptedBatch& operator=(const ScriptedBatch&) = delete;
  ~ScriptedBatch() override {
    load_.ledger.require(members_.empty() || stepping_, "a member never leaves its batch");
    load_.ledger.require(!load_.ledger.busy_devices.contains(load_.traits.device),
                         "a batch is destroyed during a turn");
  }

  void join(Task& task) override {
    act_out(load_.ledger, script_of(task), Site::open);
    load_.ledger.require(std::ranges::count(members_, &task) == 0, "a task joins twice");
    members_.push_back(&task);
    load_.ledger.require(
        load_.traits.max_batch == 0 || std::ssize(members_) <= load_.traits.max_batch,
        "a batch has more members than its model allows");
    task.state() = 0;
  }

  void step(Tasks members) override {
    const Turn turn(load_, Site::step, scripts_of(members));
    stepping_ = true;
    turn.take_time();
    for (Task* task : members) {
      load_.ledger.require(std::ranges::count(members_, task) == 1, "a task steps without joining");
      advance(load_.ledger, *task, std::any_cast<int&>(task->state())++);
    }
    turn.act_out_faults(scripts_of(members_));
    stepping_ = false;
  }

  void leave(Task& task) noexcept override {
    load_.ledger.require(std::erase(members_, &task) == 1, "a task leaves without joining");
  }

 private:
  Load& load_;
  std::vector<Task*> members_;
  bool stepping_ = false;  // It stays so if the step throws.
};

class ScriptedSequence final : public Sequence {
 public:
  ScriptedSequence(Load& load, ScriptedSegment segment)
      : script(std::move(segment.script)),
        load_(load),
        next_(segment.index * script.data_per_segment()) {}
  ScriptedSequence(const ScriptedSequence&) = delete;
  ScriptedSequence& operator=(const ScriptedSequence&) = delete;
  ~ScriptedSequence() override { hold_cache(0); }

  Progress preprocess() override {
    load_.ledger.world.spend(script.cost / 10);
    act_out(load_.ledger, script, Site::preprocess);
    return {Need::prepare};
  }

  Progress postprocess() override {
    load_.ledger.world.spend(script.cost / 10);
    act_out(load_.ledger, script, Site::postprocess);
    return conclude();
  }

  std::size_t cache_bytes() const override { return script.cache_bytes; }

  void hold_cache(std::size_t bytes) {
    load_.cache_held += bytes - std::exchange(held_, bytes);
    load_.ledger.require(load_.cache_held <= Ledger::cache_bytes, "the cache is overfull");
  }

  Progress run(Site site) {
    if (fails_at(script, site)) return {.error = scripted_error()};
    if (site == Site::prepare) return {Need::dispatch};
    if (site == Site::prefill) return {Need::decode};
    if (site == Site::finalize)
      return script.postprocesses ? Progress{Need::postprocess} : conclude();
    Progress progress{++steps_ < script.steps ? Need::decode : Need::finalize};
    if (script.emits_steps && script.retries == 0) emit(progress);
    return progress;
  }

  Script script;

 private:
  Progress conclude() {
    Progress progress;
    if (script.retries-- > 0) {
      hold_cache(0);
      steps_ = 0;
      progress.next = Need::preprocess;
    } else {
      if (!script.emits_steps) emit(progress);
      progress.finish_reason = "scripted";
      progress.figures = {{"semantic_len", steps_}};
    }
    return progress;
  }

  void emit(Progress& progress) {
    ++load_.ledger.accounts[script.name].emitted;
    progress.outputs.emplace_back(next_++);
  }

  Load& load_;
  int next_;
  int steps_ = 0;
  std::size_t held_ = 0;
};

class ScriptedModel final : public StagedModel {
 public:
  ScriptedModel(Ledger& ledger, const Replica& replica, std::shared_ptr<void> work)
      : load_{ledger, replica.model, ledger.traits[replica.model], ++ledger.loads},
        work_(std::move(work)) {
    if (!replica.device.empty()) load_.traits.device = replica.device;
    ledger.loaded.insert(replica.model);
    ledger.loaded_on.insert(load_.traits.device);
    ledger.loaded_bytes += load_.traits.bytes;
    const std::size_t budget = ledger.config.models.memory_budget;
    ledger.require(budget == 0 || ledger.loaded_bytes <= budget, "the memory budget is passed");
  }
  ScriptedModel(const ScriptedModel&) = delete;
  ScriptedModel& operator=(const ScriptedModel&) = delete;
  ~ScriptedModel() override {
    load_.ledger.require(load_.cache_held == 0, "a sequence outlives its model");
    load_.ledger.loaded.erase(load_.ledger.loaded.find(load_.name));
    load_.ledger.loaded_on.erase(load_.ledger.loaded_on.find(load_.traits.device));
    load_.ledger.loaded_bytes -= load_.traits.bytes;
  }

  Limits limits() const override {
    return {load_.traits.device, load_.traits.max_batch, Ledger::cache_bytes, 0,
            load_.ledger.devices[load_.traits.device].usual_batch};
  }

  void run(Task& task) override { run_all(std::array{&task}); }

  void run_batch(Tasks tasks) override {
    load_.ledger.require(tasks.size() > 1 && script_of(*tasks[0]).way == Way::batch,
                         "run_batch is misused");
    run_all(tasks);
  }

  std::unique_ptr<ContinuousBatch> open_batch(const Request& /*first*/) override {
    return std::make_unique<ScriptedBatch>(load_);
  }

  std::unique_ptr<Sequence> open(Payload payload) override {
    auto segment = segment_in(payload);
    const int opens = ++load_.ledger.accounts[segment.script.name].opens[segment.index];
    const Placement& placement = load_.ledger.placement;
    const auto reruns =
        std::max<std::ptrdiff_t>(2, placement.spares.empty() ? 0 : std::ssize(placement.devices));
    load_.ledger.require(opens <= 1 + reruns || load_.ledger.is_of_a_node(),
                         "a segment runs again too often");
    act_out(load_.ledger, segment.script, Site::open);
    return std::make_unique<ScriptedSequence>(load_, std::move(segment));
  }

  std::vector<Progress> prepare(Batch batch) override { return turn(Site::prepare, batch); }
  std::vector<Progress> prefill(Batch batch) override { return turn(Site::prefill, batch); }
  std::vector<Progress> step(Batch batch) override { return turn(Site::step, batch); }
  std::vector<Progress> finalize(Batch batch) override { return turn(Site::finalize, batch); }

 private:
  void run_all(Tasks tasks) const {
    const Turn turn(load_, Site::step, scripts_of(tasks));
    for (int step = 0, going = 1; going > 0; ++step) {
      turn.take_time();
      going = 0;
      for (Task* task : tasks) going += advance(load_.ledger, *task, step) ? 1 : 0;
    }
    turn.act_out_faults(scripts_of(tasks));
  }

  std::vector<Progress> turn(Site site, Batch batch) const {
    std::vector<const Script*> scripts;
    for (Sequence* member : batch) {
      auto& sequence = dynamic_cast<ScriptedSequence&>(*member);
      sequence.hold_cache(sequence.cache_bytes());
      scripts.push_back(&sequence.script);
    }
    const Turn turn(load_, site, scripts);
    turn.take_time();
    turn.act_out_faults(scripts);
    std::vector<Progress> progress;
    for (Sequence* member : batch)
      progress.push_back(dynamic_cast<ScriptedSequence&>(*member).run(site));
    return progress;
  }

  Load load_;
  std::shared_ptr<void> work_;
};

}  // namespace

std::shared_ptr<Model> load_scripted_model(Ledger& ledger, const Replica& replica,
                                           std::shared_ptr<void> work) {
  return std::make_shared<ScriptedModel>(ledger, replica, std::move(work));
}

}  // namespace troupe::simulation
