#include "actors/children/process_pool.hpp"

#include <deque>

#include "actors/actor_base.hpp"
#include "actors/own_system.hpp"

namespace troupe::actors {
namespace {

/// Gives each question to a process, kills one that is late, and replaces one that has failed.
class ProcessSupervisor final : public ActorBase<ProcessSupervisor, ProcessSupervisorActor> {
 public:
  static constexpr const char* role = "troupe.processes";

  ProcessSupervisor(caf::actor_config& actor_config, SharedEnvironment environment,
                    ChildProgram program, ProcessPool::Limits limits)
      : ActorBase(actor_config, std::move(environment)),
        program_(std::move(program)),
        answer_time_(limits.answer_time),
        children_(limits.processes) {}

  void on(Ask& ask) { waiting_.push_back(std::move(ask)); }

  void on(Answered& answered) {
    Child& child = children_.at(answered.child);
    Ask ask = std::exchange(child.ask, {});
    Answer& answer = answered.answer;
    const bool was_late = std::exchange(child.is_late, false);
    const bool has_failed = !answer.failure.empty();
    if (was_late || has_failed || answered.error) child.process = nullptr;
    if (was_late && has_failed)
      answer.failure =
          "its process gave no answer in " + std::to_string(answer_time_.count()) + " ms";

    if (answered.error) return ask.answer->set_exception(make_exception_ptr(*answered.error));
    if (has_failed && !std::exchange(ask.is_retry, true))
      return give(answered.child, std::move(ask));
    ask.answer->set_value(std::move(answer));
  }

  void on(End /*unused*/) { quit(); }

  void on_alarm() {
    for (Child& child : children_) {
      if (!child.ask.answer || now() < child.due) continue;
      child.is_late = true;
      child.process->hang_up();
    }
  }

  void settle() {
    // From the front, so that a further process starts only while the others are busy.
    for (std::size_t index = 0; index < children_.size(); ++index) {
      while (!children_[index].ask.answer && !waiting_.empty()) {
        give(index, std::move(waiting_.front()));
        waiting_.pop_front();
      }
    }
    clear_alarm();
    for (const Child& child : children_) {
      if (child.ask.answer && !child.is_late) wake_by(child.due);
    }
  }

  void let_go() {
    for (const Child& child : children_) {
      if (child.process) child.process->hang_up();
    }
    children_.clear();
    waiting_.clear();
  }

 private:
  struct Child {
    std::shared_ptr<ChildProcess> process;  // Null until it is needed, also after it has failed.
    Ask ask;                                // Empty unless the process is busy.
    TimePoint due;
    bool is_late = false;
  };

  void give(std::size_t index, Ask ask) {
    Child& child = children_[index];
    const auto error = error_from([&] {
      if (!child.process)
        child.process =
            released_on(environment()->workers, std::make_shared<ChildProcess>(program_));
      run_on(*environment()->workers, [index, process = child.process, bytes = ask.question] {
        Answered answered{index};
        answered.error = error_from([&] { answered.answer = process->ask(bytes); });
        return answered;
      });
    });
    if (error) return ask.answer->set_exception(make_exception_ptr(*error));
    child.ask = std::move(ask);
    child.due = now() + answer_time_;
  }

  ChildProgram program_;
  std::chrono::milliseconds answer_time_;
  std::vector<Child> children_;
  std::deque<Ask> waiting_;  // At most one for each thread that asks.
};

}  // namespace

struct ProcessPool::Parts {
  OwnSystem own;
  std::shared_ptr<Environment> environment =
      std::make_shared<Environment>(RuntimeConfig(), std::make_shared<ThreadExecutors>());
  ProcessSupervisorActor supervisor;
};

ProcessPool::ProcessPool(ChildProgram program, Limits limits) : parts_(std::make_unique<Parts>()) {
  Environment& environment = *parts_->environment;
  // These threads last as long as the pool, so a child may ask to die with its parent thread.
  environment.workers =
      environment.executors->make({.threads = limits.processes, .starts_at_once = true});
  parts_->supervisor = parts_->own.system().spawn<ProcessSupervisor>(parts_->environment,
                                                                     std::move(program), limits);
  OwnSystem::release_this_thread();
}

ProcessPool::~ProcessPool() {
  const Environment& environment = *parts_->environment;
  caf::anon_send(parts_->supervisor, End{});
  environment.actors->wait();
  environment.executors->close(environment.config.stop_grace);
}

Answer ProcessPool::ask(std::string question) {
  auto promise = std::make_shared<std::promise<Answer>>();
  std::future<Answer> answer = promise->get_future();
  caf::anon_send(parts_->supervisor, Ask{std::move(question), std::move(promise)});
  return answer.get();
}

}  // namespace troupe::actors
