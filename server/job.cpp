#include "server/job.hpp"

#include <cmath>

#include "server/field_values.hpp"
#include "server/timing.hpp"

namespace troupe::server {
namespace {

constexpr double longest_deadline_ms = 365.0 * 24 * 3600 * 1000;

std::optional<Clock::time_point> deadline_of(const RequestHead& head) {
  const std::chrono::duration<double, std::milli> time(
      number_of("X-Deadline-Ms", head.header("x-deadline-ms"), 1.0, longest_deadline_ms,
                "from 1 to a year's milliseconds"));
  if (time.count() == 0) return std::nullopt;
  return head.arrival + duration_cast<Clock::duration>(time);
}

std::string server_timing(const Profile& profile, Clock::duration upload, Clock::duration total) {
  std::string text;
  const auto add = [&](const char* name, double milliseconds) {
    text.append(text.empty() ? "" : ", ").append(name).append(";dur=");
    const auto tenths = std::llround(milliseconds * 10);
    text.append(std::to_string(tenths / 10)).append(".").append(std::to_string(tenths % 10));
  };
  using Time = std::chrono::duration<double, std::milli>;
  double waited = 0;
  for (const Timing& wait : waits_of(profile)) waited += wait.milliseconds;
  add("upload", Time(upload).count());
  add("queue", waited);
  for (const auto [name, milliseconds] : stages_of(profile)) add(name, milliseconds);
  add("total", Time(total).count());
  return text;
}

[[noreturn]] void throw_cancelled() {
  throw HttpError(client_closed_request, "the request was cancelled", nullptr, "cancelled");
}

}  // namespace

Job::Job(Call& call)
    : call_(call),
      priority_(number_of("X-Priority", call.head.header("x-priority"), -Request::highest_priority,
                          Request::highest_priority, "a whole number from -100 to 100")),
      deadline_(deadline_of(call.head)) {
  Service& service = call.service;
  service.require_running();
  if (!service.requests.take(call.caller.holder)) {
    const bool is_full = service.requests.used() == service.requests.limit();
    throw HttpError(429,
                    (is_full ? "the server is at max_requests ("
                             : "other keys are owed the rest of max_requests (") +
                        std::to_string(service.config.max_requests) + ")",
                    nullptr, "overloaded");
  }
  const auto cancel = [this] {
    cancelled_ = true;
    if (handle_) handle_->cancel();
  };
  place_ = service.under_way.insert(service.under_way.end(),
                                    {call.outcome.id, call.own_id, call.caller.name, cancel});
}

Job::~Job() {
  call_.service.under_way.erase(place_);
  call_.service.requests.give_back(call_.caller.holder);
}

void Job::require_wanted() const {
  if (cancelled_) throw_cancelled();
  if (deadline_ && *deadline_ <= Clock::now())
    throw Error(ErrorCode::deadline_exceeded, "the deadline passed during the upload");
}

Outcome::Work& Job::work() {
  return call_.outcome.work ? *call_.outcome.work : call_.outcome.work.emplace();
}

void Job::start(const AllowedModel& model, Request request, const std::string& file_name,
                const Wake& wake) {
  started_at_ = Clock::now();
  work() = {model.id, file_name};
  require_wanted();
  if (request.kind.empty()) request.kind = model.kind;
  request.model = model.name;
  request.priority = priority_;
  if (deadline_) request.timeout = *deadline_ - started_at_;
  request.caller = call_.caller.name;
  request.id = call_.own_id;
  if (call_.outcome.id != call_.own_id) request.meta["x_request_id"] = call_.outcome.id;
  handle_ = call_.service.runtime.submit(std::move(request), wake);
}

void Job::count_audio(double seconds) {
  work().audio_seconds += seconds;
  call_.service.metrics.count_audio(work().model, seconds);
}

void Job::count_sound(const Sound& sound) {
  count_audio(sound.seconds);
  work().warnings += sound.warnings.size();
}

void Job::conclude(const Ending& ending) {
  if (ending.cancelled) throw_cancelled();
  if (ending.error) throw Error(*ending.error);
  work().ending = "completed";
}

Reply Job::conclude(const Ending& ending, Reply reply) {
  conclude(ending);
  reply.goes_on = false;
  const Clock::time_point arrival = call_.head.arrival;
  reply.headers.emplace_back("Server-Timing", server_timing(ending.profile, started_at_ - arrival,
                                                            Clock::now() - arrival));
  work().profile = ending.profile;
  return reply;
}

}  // namespace troupe::server
