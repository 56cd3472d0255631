#include "tests/simulation/scripted_workflow.hpp"

#include "tests/simulation/scripted_model.hpp"

namespace troupe::simulation {
namespace {

struct ScriptedSteps {
  WorkflowStep first() const {
    ledger->world.spend(segment.script.cost / 10);
    if (is_odd()) act_out(*ledger, segment.script, Site::open);
    Script beside = segment.script;
    beside.way = Way::staged;
    beside.segments = 2;
    Script giver = segment.script;
    giver.way = static_cast<Way>((segment.index + giver.steps) % 4);
    giver.segments.reset();
    WorkflowStep step = giving_data(child("a", giver, model));
    step.children.push_back(as_workflow(child("b", beside, model), depth - 1));
    if (segment.script.retries > 0) {
      giver.fault = Fault::none;
      step.on_failure = [*this, giver](std::size_t, const Error&) {
        return giving_data(child("r", giver, model));
      };
    } else if (segment.script.says_finished) {
      step.on_failure = [](std::size_t child, const Error& error) -> WorkflowStep {
        throw Error(error.code(), "child " + std::to_string(child) + " says: " + error.what());
      };
    }
    return step;
  }

  WorkflowStep giving_data(Request giver) const {
    return {{std::move(giver)}, [*this](const std::vector<Reply>& replies) {
              WorkflowStep last;
              const int before = segment.index * segment.script.data_per_segment();
              for (const Payload& data : replies.front().data)
                last.outputs.emplace_back(before + std::any_cast<int>(data));
              if (!is_odd()) return last;
              return WorkflowStep{{child("c", {}, "m1")},
                                  [last](const std::vector<Reply>&) { return last; }};
            }};
  }

  Request child(const char* letter, Script script, const std::string& on_model) const {
    script.name = segment.script.name + "/" + std::to_string(segment.index) + letter;
    script.feed = Script::Feed::file;
    return {.kind = scripted_kind, .model = on_model, .payload = script, .id = script.name};
  }

  bool is_odd() const { return segment.index % 2 == 1; }

  Ledger* ledger;
  std::shared_ptr<void> work;
  std::string model;
  int depth;
  ScriptedSegment segment;
};

}  // namespace

Request as_workflow(Request request, int depth) {
  if (depth > 0) request.options["depth"] = std::to_string(depth);
  return request;
}

Workflow scripted_workflow(Ledger& ledger, const Request& request, std::shared_ptr<void> work) {
  const auto depth = request.options.find("depth");
  if (depth == request.options.end()) return nullptr;
  return [&ledger, work = std::move(work), model = request.model,
          depth = std::stoi(depth->second)](const Payload& payload) {
    return ScriptedSteps{&ledger, work, model, depth, segment_in(payload)}.first();
  };
}

}  // namespace troupe::simulation
