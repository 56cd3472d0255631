#include "actors/runs.hpp"

#include <utility>

#include "actors/error_from.hpp"

namespace troupe {

void Model::run(Task& /*task*/) {
  throw Error(ErrorCode::internal, "the model does not implement run");
}

void Model::run_batch(Tasks /*tasks*/) {
  throw Error(ErrorCode::internal, "the model does not implement run_batch");
}

std::unique_ptr<ContinuousBatch> Model::open_batch(const Request& /*first*/) {
  throw Error(ErrorCode::internal, "the model does not implement open_batch");
}

namespace actors {
namespace {

using messages::milliseconds_of;
using messages::TimePoint;

std::vector<Task*> those_not_over(const Run& run) {
  std::vector<Task*> tasks;
  for (const auto& task : run.tasks) {
    if (!task->is_over()) tasks.push_back(task.get());
  }
  return tasks;
}

void run_to_the_end(Run& run) {
  Model& model = *run.tasks.front()->model->model;
  const auto tasks = those_not_over(run);
  if (tasks.empty()) return;
  const auto error = error_unless_lost(
      [&] { tasks.size() == 1 ? model.run(*tasks.front()) : model.run_batch(tasks); });
  for (Task* task : tasks) {
    error ? task->fail(*error) : task->finish({});
    task->state().reset();
  }
}

void join(const std::shared_ptr<RunTask>& member, BatchBox& box) {
  RunTask& task = *member;
  const auto error = error_unless_lost([&] {
    if (!box.batch) box.batch = box.model->model->open_batch(task.request());
    if (!box.batch) throw Error(ErrorCode::internal, "the model opened no batch");
    box.batch->join(task);
  });
  if (error) return task.fail(*error);
  task.joined = true;
  box.members[task.id] = member;
}

void let_leave(const Run& run) {
  for (const auto& task : run.tasks) {
    if (!task->joined || !task->is_over()) continue;
    run.box->batch->leave(*task);
    task->state().reset();
    task->joined = false;
    run.box->members.erase(task->id);
  }
}

void step(Run& run) {
  BatchBox& box = *run.box;
  let_leave(run);
  for (const auto& task : run.tasks) {
    if (!task->joined && !task->is_over()) join(task, box);
  }
  if (const auto members = those_not_over(run); !members.empty()) {
    for (Task* member : members) ++static_cast<RunTask*>(member)->profile.decode_steps;
    const messages::Outcome outcome = outcome_of([&] { box.batch->step(members); });
    run.step_error = outcome.error;
    if (run.step_error) box.batch = nullptr;
    if (outcome.error && outcome.device_lost) throw DeviceLost(outcome.error->what());
  }
  if (!run.step_error) let_leave(run);
  if (box.members.empty()) box.batch = nullptr;
}

}  // namespace

BatchBox::~BatchBox() {
  if (!batch) return;
  for (const auto& [id, task] : members) batch->leave(*task);
}

void RunTask::begin_turn(TimePoint now, std::size_t members) {
  turn_members_ = members;
  if (!joined) submission->started_at = now;
  profile.queue_wait_ms += milliseconds_of(now - idle_since);
  turn_started_ = now;
}

void RunTask::end_turn(TimePoint now) {
  submission->note_progress();
  const double took = milliseconds_of(now - turn_started_);
  (submission->way == Way::continuous ? profile.decode_ms : profile.run_ms) += took;
  profile.device_share_ms += took / static_cast<double>(turn_members_);
  idle_since = turn_started_ = now;
}

void RunTask::end(Ending ending) {
  if (is_over()) return;
  end_turn(clock->now());
  profile.worker_total_ms = milliseconds_of(idle_since - dispatched_at);
  ending.profile = profile;
  submission->channel->ask_to_end(std::move(ending));
}

int RunTurn::run(messages::Duration budget) {
  const Executors& clock = *runs.front().tasks.front()->clock;
  const TimePoint started = clock.now();
  int served = 0;
  TimePoint now = started;
  do {
    const std::size_t index = started_++;
    if (index >= runs.size()) break;
    Run& next = runs[index];
    for (const auto& task : next.tasks) task->begin_turn(now, next.tasks.size());
    next.box ? step(next) : run_to_the_end(next);
    const TimePoint before = std::exchange(now, clock.now());
    next.took = now - before;
    for (const auto& task : next.tasks) task->end_turn(now);
    served += static_cast<int>(next.tasks.size());
  } while (now - started < budget);
  return served;
}

void RunTurn::abandon(TimePoint now) {
  for (const Run& run : std::span(runs).first(close())) {
    for (const auto& task : run.tasks) {
      if (!task->submission->has_started()) task->submission->started_at = now;
    }
  }
}

}  // namespace actors
}  // namespace troupe
