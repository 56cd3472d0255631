#include "actors/children/process_pool.hpp"

#include <deque>
#include <future>

#include "actors/actor_base.hpp"
#include "actors/own_system.hpp"

namespace troupe::actors {

struct Question {
  std::string bytes;
  std::promise<Answer> answer;
  bool has_failed = false;
};

/// From a caller of `ProcessPool::ask`.
struct Ask {
  std::shared_ptr<Question> question;
};

/// From the thread that waited for a process.
struct Answered {
  std::size_t child = 0;
  Answer answer;
  std::optional<Error> error;  ///< The process could not be started.
};

}  // namespace troupe::actors

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::actors::Ask)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::actors::Answered)

namespace troupe::actors {
namespace {

using PoolActor = ActorOf<Ask, Answered, End>;

/// Gives each question to a process, kills one that is late, and replaces one that has failed.
class ProcessSupervisor final : public ActorBase<ProcessSupervisor, PoolActor> {
 public:
  static constexpr const char* role = "troupe.processes";

  ProcessSupervisor(caf::actor_config& actor_config, SharedEnvironment environment,
                    ChildProgram program, ProcessPool::Limits limits)
      : ActorBase(actor_config, std::move(environment)),
        program_(std::move(program)),
        answer_time_(limits.answer_time),
        children_(limits.processes) {}

  void on(Ask& ask) { waiting_.push_back(std::move(ask.question)); }

  void on(Answered& answered) {
    Child& child = children_.at(answered.child);
    auto question = std::exchange(child.question, nullptr);
    Answer& answer = answered.answer;
    const bool was_late = std::exchange(child.is_late, false);
    const bool has_failed = !answer.failure.empty();
    if (was_late || has_failed || answered.error) child.process = nullptr;
    if (was_late && has_failed)
      answer.failure =
          "its process gave no answer in " + std::to_string(answer_time_.count()) + " ms";

    if (answered.error) return question->answer.set_exception(make_exception_ptr(*answered.error));
    if (has_failed && !std::exchange(question->has_failed, true))
      return give(answered.child, std::move(question));
    question->answer.set_value(std::move(answer));
  }

  void on(End /*unused*/) { quit(); }

  void on_alarm() {
    for (Child& child : children_) {
      if (!child.question || now() < child.due) continue;
      child.is_late = true;
      child.process->hang_up();
    }
  }

  void settle() {
    // From the front, so that a further process starts only while the others are busy.
    for (std::size_t index = 0; index < children_.size(); ++index) {
      while (!children_[index].question && !waiting_.empty()) {
        give(index, std::move(waiting_.front()));
        waiting_.pop_front();
      }
    }
    clear_alarm();
    for (const Child& child : children_) {
      if (child.question && !child.is_late) wake_by(child.due);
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
    std::shared_ptr<Question> question;     // That it is busy with.
    TimePoint due;
    bool is_late = false;
  };

  void give(std::size_t index, std::shared_ptr<Question> question) {
    Child& child = children_[index];
    const auto error = error_from([&] {
      if (!child.process)
        child.process =
            released_on(environment()->workers, std::make_shared<ChildProcess>(program_));
      run_on(*environment()->workers, [index, process = child.process, bytes = question->bytes] {
        Answered answered{index};
        answered.error = error_from([&] { answered.answer = process->ask(bytes); });
        return answered;
      });
    });
    if (error) return question->answer.set_exception(make_exception_ptr(*error));
    child.question = std::move(question);
    child.due = now() + answer_time_;
  }

  ChildProgram program_;
  std::chrono::milliseconds answer_time_;
  std::vector<Child> children_;
  std::deque<std::shared_ptr<Question>> waiting_;  // At most one for each thread that asks.
};

}  // namespace

struct ProcessPool::Parts {
  OwnSystem own;
  std::shared_ptr<Environment> environment =
      std::make_shared<Environment>(RuntimeConfig(), std::make_shared<ThreadExecutors>());
  PoolActor supervisor;
};

ProcessPool::ProcessPool(ChildProgram program, Limits limits) : parts_(std::make_unique<Parts>()) {
  Environment& environment = *parts_->environment;
  // They last as long as the pool, so a process may ask to die with the thread that started it.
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
  auto asked = std::make_shared<Question>(std::move(question));
  std::future<Answer> answer = asked->answer.get_future();
  caf::anon_send(parts_->supervisor, Ask{std::move(asked)});
  return answer.get();
}

}  // namespace troupe::actors
