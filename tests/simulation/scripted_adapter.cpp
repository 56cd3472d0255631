#include "actors/policy/routing.hpp"
#include "tests/simulation/scripted_model.hpp"
#include "tests/simulation/scripted_workflow.hpp"
#include "troupe/codec.hpp"

namespace troupe::simulation {

TROUPE_FIELDS(Script, name, way, key, segments, steps, cost, emits_steps, cache_bytes, retries,
              says_finished, fault, site, crashes_nodes, feed, postprocesses)
TROUPE_FIELDS(ScriptedSegment, script, index)

namespace {

class ScriptedCodec final : public Codec {
 public:
  std::string encode_input(const Payload& input) const override {
    const auto* whole = std::any_cast<Script>(&input);
    return to_bytes(whole != nullptr ? Input(*whole)
                                     : Input(std::any_cast<ScriptedSegment>(input)));
  }

  Payload decode_input(std::string_view bytes) const override {
    return std::visit([](const auto& held) { return Payload(held); }, from_bytes<Input>(bytes));
  }

  std::string encode_output(const Payload& output) const override {
    return to_bytes(std::any_cast<int>(output));
  }

  Payload decode_output(std::string_view bytes) const override { return from_bytes<int>(bytes); }

 private:
  using Input = std::variant<Script, ScriptedSegment>;
};

class ScriptedSegmenter final : public Segmenter {
 public:
  ScriptedSegmenter(Ledger& ledger, Script script, std::shared_ptr<void> work, bool is_of_workflow)
      : ledger_(ledger),
        script_(std::move(script)),
        work_(std::move(work)),
        is_of_workflow_(is_of_workflow) {}

  Cut cut() override {
    work_at(Site::cut);
    if (script_.segments == 0) return {};
    const int index = cuts_++;
    const int limit =
        is_of_workflow_ ? actors::workflow_segment_limit(ledger_.config) : ledger_.segment_limit();
    ledger_.require(cuts_ - joined_ / script_.data_per_segment() <= limit,
                    script_.name + " is cut too far ahead");
    const Then more = index == 0 && script_.retries > 0 ? Then::await_outputs : Then::cut_again;
    return {ScriptedSegment{script_, index}, cuts_ < script_.segments ? more : Then::end_of_input};
  }

  std::vector<Payload> join(Payload output) override {
    work_at(Site::join);
    ++joined_;
    return {output};
  }

  std::vector<Payload> finish() override { return {}; }

  std::optional<Duration> playing_time() const override {
    return script_.feed == Script::Feed::played ? std::optional<Duration>(cuts_ * 1ms)
                                                : std::nullopt;
  }

 private:
  void work_at(Site site) {
    ledger_.require(!std::exchange(busy_, true), "calls of a segmenter overlap");
    ledger_.world.spend(script_.cost / 10);
    busy_ = false;
    act_out(ledger_, script_, site);
  }

  Ledger& ledger_;
  Script script_;
  std::shared_ptr<void> work_;
  bool is_of_workflow_;
  int cuts_ = 0;
  int joined_ = 0;
  bool busy_ = false;
};

/// Always has its next segment.
class ScriptedStream final : public LiveSegmenter {
 public:
  explicit ScriptedStream(std::unique_ptr<Segmenter> input) : input_(std::move(input)) {}

  Cut cut() override {
    Cut made = input_->cut();
    has_ended_ = has_ended_ || made.then == Then::end_of_input;
    return made;
  }

  std::vector<Payload> join(Payload output) override { return input_->join(std::move(output)); }
  std::vector<Payload> finish() override { return {}; }
  void on_input(std::function<void()> /*ring*/) override {}
  Heard hear() override { return {{}, has_ended_ ? Next::end_of_input : Next::segment}; }
  void end_input() override {}

 private:
  std::unique_ptr<Segmenter> input_;
  bool has_ended_ = false;
};

class ScriptedAdapter final : public Adapter {
 public:
  explicit ScriptedAdapter(Ledger& ledger) : ledger_(ledger) {}

  Plan plan(Request& request) override {
    const auto& script = std::any_cast<const Script&>(request.payload);
    Plan plan{.way = script.way,
              .key = script.key,
              .workflow = scripted_workflow(ledger_, request, work_)};
    const bool is_workflow = plan.workflow != nullptr;
    if (!is_workflow) act_out(ledger_, script, Site::plan);  // A workflow's children do.
    if (script.segments)
      plan.segmenter = std::make_unique<ScriptedSegmenter>(ledger_, script, work_, is_workflow);
    if (script.feed == Script::Feed::live)
      plan.segmenter = std::make_unique<ScriptedStream>(std::move(plan.segmenter));
    return plan;
  }

  Placement placement() const override { return ledger_.placement; }

  std::size_t memory_bytes(const Replica& replica) override {
    return ledger_.traits[replica.model].bytes;
  }

  std::shared_ptr<Model> load(const Replica& replica) override {
    ledger_.require(work_ != nullptr, "a load follows shutdown");
    ledger_.require(std::ranges::count(ledger_.placement.spares, replica.device) == 0 ||
                        !ledger_.losses_thrown.empty(),
                    "a spare is used though no device is lost");
    auto model = load_scripted_model(ledger_, replica, work_);
    const ModelTraits traits = ledger_.traits[replica.model];
    ledger_.world.spend(traits.load_time);
    act_out(ledger_, {.fault = traits.fault}, Site::step);
    if (replica.device.empty()) return model;
    act_out(ledger_, {.fault = ledger_.devices[replica.device].load_fault}, Site::step);
    ledger_.use(replica.device);
    return model;
  }

  std::shared_ptr<const Codec> codec() const override { return std::make_shared<ScriptedCodec>(); }

  std::string fingerprint(const std::string& model) override {
    return ledger_.traits[model].fingerprint;
  }

  void shutdown() override {
    ledger_.require(work_.use_count() == 1,
                    "an adapter is shut down twice, or before its work has ended");
    work_ = nullptr;
    --ledger_.adapters;
  }

 private:
  Ledger& ledger_;
  std::shared_ptr<void> work_ = std::make_shared<int>();
};

}  // namespace

void act_out(Ledger& ledger, const Script& script, Site site) {
  if (script.site != site || script.fault == Fault::none) return;
  if (script.fault != Fault::hangs) throw std::runtime_error("a scripted exception");
  ++ledger.hangs;
  if (ledger.hangs_allowed) ledger.world.hang();
}

std::shared_ptr<Adapter> make_scripted_adapter(Ledger& ledger) {
  ++ledger.adapters;
  return std::make_shared<ScriptedAdapter>(ledger);
}

}  // namespace troupe::simulation
