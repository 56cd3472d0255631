#pragma once

#include <map>

#include "actors/executor.hpp"
#include "messages/values.hpp"

// What an adapter actor has done on the device: serial runs, fixed batches and continuous steps.
namespace troupe::actors {

/// Only the adapter actor may use its public members, or the device's thread during its turn.
class RunTask final : public Task {
 public:
  const Request& request() const override { return submission->request; }
  bool is_over() const override { return submission->channel->is_ending(); }
  std::any& state() override { return state_; }
  void emit(Payload data) override { submission->channel->push(std::move(data)); }
  void finish(std::string reason) override { end({.finish_reason = std::move(reason)}); }
  void fail(Error error) override { end({std::move(error)}); }

  void begin_turn(messages::TimePoint now, std::size_t members);
  void end_turn(messages::TimePoint now);

  messages::RequestId id = 0;
  std::shared_ptr<const messages::LoadedModel> model;
  std::shared_ptr<const messages::Submission> submission;
  std::shared_ptr<const Executors> clock;
  messages::TimePoint dispatched_at;
  messages::TimePoint idle_since;
  Profile profile;
  bool joined = false;  ///< It is in its continuous batch.

 private:
  void end(Ending ending);

  std::any state_;
  messages::TimePoint turn_started_;
  std::size_t turn_members_ = 1;
};

/// The continuous batch for one key, if it has members.
struct BatchBox {
  explicit BatchBox(std::shared_ptr<const messages::LoadedModel> of) : model(std::move(of)) {}
  /// Lets any members leave, so it must run on the device's thread.
  ~BatchBox();

  std::shared_ptr<const messages::LoadedModel> model;
  /// Declared before the batch, which may point to them.
  std::map<messages::RequestId, std::shared_ptr<RunTask>> members;
  std::unique_ptr<ContinuousBatch> batch;
};

/// One call of the model, for compatible tasks.
struct Run {
  std::vector<std::shared_ptr<RunTask>> tasks;
  std::shared_ptr<BatchBox> box;  ///< For a continuous step.
  messages::Duration took{};
  std::optional<Error> step_error;  ///< If set, the batch is gone and all its members fail.
};

/// Runs that share a turn, which spares short ones the cost of handing the device over.
class RunTurn {
 public:
  explicit RunTurn(std::vector<Run> planned) : runs(std::move(planned)) {}

  /// On the device's thread. It starts no further run after `budget`. Returns the tasks served.
  /// Throws `DeviceLost` if the model does, and leaves the tasks' endings to the supervisor.
  int run(messages::Duration budget);
  /// Keeps further runs from starting, and returns how many have started.
  std::size_t close() { return std::min(runs.size(), started_.exchange(runs.size())); }
  /// As `close`, for an adapter that quits. It marks the tasks of the started runs as started,
  /// because the device's thread may not have done so yet.
  void abandon(messages::TimePoint now);

  std::vector<Run> runs;

 private:
  std::atomic<std::size_t> started_ = 0;
};

}  // namespace troupe::actors
