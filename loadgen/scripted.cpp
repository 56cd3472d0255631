#include <cmath>
#include <thread>

#include "loadgen/arrivals.hpp"
#include "loadgen/scenario.hpp"

namespace troupe::load {
namespace {

constexpr const char* scripted_kind = "scripted";

/// A request's payload.
struct Part {
  std::string text;
  std::size_t steps = 1;
  bool fails = false;
};

class ScriptedBatch final : public ContinuousBatch {
 public:
  explicit ScriptedBatch(const Script& script) : script_(script) {}

  void join(Task& task) override {
    std::this_thread::sleep_for(script_.join);
    task.state() = std::size_t{0};
  }

  void step(Tasks members) override {
    std::this_thread::sleep_for(script_.step + members.size() * script_.per_member);
    for (Task* task : members) advance(*task);
  }

 private:
  /// The text comes in equal shares, one a step. A failure comes half-way.
  static void advance(Task& task) {
    const auto& part = std::any_cast<const Part&>(task.request().payload);
    auto& done = std::any_cast<std::size_t&>(task.state());
    if (part.fails && done == part.steps / 2)
      return task.fail(Error(ErrorCode::internal, "the script made it fail"));
    const std::size_t from = part.text.size() * done / part.steps;
    const std::size_t to = part.text.size() * ++done / part.steps;
    if (to > from) task.emit(part.text.substr(from, to - from));
    if (done == part.steps) task.finish("stop");
  }

  Script script_;
};

class ScriptedModel final : public Model {
 public:
  explicit ScriptedModel(const Script& script) : script_(script) {}

  Limits limits() const override {
    return {.max_batch = script_.max_batch, .usual_batch = script_.max_batch};
  }

  std::unique_ptr<ContinuousBatch> open_batch(const Request& /*first*/) override {
    return std::make_unique<ScriptedBatch>(script_);
  }

 private:
  Script script_;
};

class ScriptedAdapter final : public Adapter {
 public:
  explicit ScriptedAdapter(const Script& script) : script_(script) {}

  Plan plan(Request& /*request*/) override { return {Way::continuous}; }

  std::shared_ptr<Model> load(const Replica& /*replica*/) override {
    return std::make_shared<ScriptedModel>(script_);
  }

 private:
  Script script_;
};

}  // namespace

Embedded scripted_target(const Script& script, std::uint64_t seed, const RuntimeConfig& config) {
  check(script);
  Embedded target{"scripted models", std::make_shared<Runtime>(config)};
  target.runtime->add_adapter(scripted_kind, std::make_shared<ScriptedAdapter>(script));
  target.make_request = [script, random = Random(seed, Random::Use::failures)](
                            const Clip& clip, const std::string& /*language*/) mutable {
    const std::size_t steps = script.steps + std::llround(script.steps_per_second * clip.seconds);
    return Request{.kind = scripted_kind,
                   .payload = Part{clip.text.empty() ? "These words are scripted." : clip.text,
                                   steps, random.share() < script.failures}};
  };
  target.text_of = [](const Payload& data) { return std::any_cast<std::string>(data); };
  return target;
}

}  // namespace troupe::load
