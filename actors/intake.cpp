#include "actors/intake.hpp"

#include <algorithm>
#include <random>

#include "actors/error_from.hpp"

namespace troupe::actors {
namespace {

constexpr messages::Duration longest_timeout = std::chrono::days(3650);

/// A version 4 UUID, as 32 hex digits.
std::string random_id() {
  thread_local std::mt19937_64 random = [] {
    std::random_device device;
    std::seed_seq seed{device(), device(), device(), device()};
    return std::mt19937_64(seed);
  }();
  constexpr std::string_view digits = "0123456789abcdef";
  std::string id(32, '0');
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < id.size(); ++i, bits >>= 4) {
    if (i % 16 == 0) bits = random();
    id[i] = digits[i == 16 ? 8 + bits % 4 : bits % 16];
  }
  id[12] = '4';
  return id;
}

void require_short(const char* name, std::size_t bytes) {
  if (bytes <= Request::longest_text) return;
  throw Error(ErrorCode::invalid_input, std::string("the request's ") + name + " has " +
                                            std::to_string(bytes) + " bytes, but may have " +
                                            std::to_string(Request::longest_text));
}

void check(const Request& request) {
  if (request.priority < -Request::highest_priority ||
      request.priority > Request::highest_priority) {
    throw Error(ErrorCode::invalid_input, "the priority is " + std::to_string(request.priority) +
                                              ", but must be -100 to 100");
  }
  require_short("model", request.model.size());
  require_short("caller", request.caller.size());
  require_short("id", request.id.size());
  std::size_t meta_bytes = 0;
  for (const auto& [name, value] : request.meta) meta_bytes += 1 + name.size() + value.size();
  require_short("meta", meta_bytes);
}

}  // namespace

std::shared_ptr<const Endpoint> endpoint_among(const Endpoints& endpoints,
                                               const std::string& kind) {
  const auto found = endpoints.find(kind);
  if (found != endpoints.end()) return found->second;
  throw Error(ErrorCode::invalid_input, "no adapter serves the kind \"" + kind + "\"");
}

std::shared_ptr<messages::Submission> accept(Request request,
                                             std::shared_ptr<const messages::Endpoint> endpoint,
                                             messages::TimePoint now) {
  if (request.id.empty()) request.id = random_id();
  Plan plan;
  if (const auto error = error_from([&] { plan = endpoint->adapter->plan(request); }))
    throw Error(*error);
  check(request);
  if (plan.workflow) plan.way = Way::staged;
  if (plan.segmenter && plan.way != Way::staged) {
    throw Error(ErrorCode::internal, "the adapter planned a segmenter, but not the staged way");
  }
  if (request.batch_key && plan.way < Way::continuous) plan.key = *request.batch_key;
  require_short("key", plan.key.size());

  auto submission = std::make_shared<messages::Submission>();
  submission->endpoint = std::move(endpoint);
  submission->way = plan.way;
  submission->key = std::move(plan.key);
  if (plan.segmenter && plan.segmenter->playing_time()) submission->pace = messages::Pace::starting;
  submission->live = dynamic_cast<LiveSegmenter*>(plan.segmenter.get());
  if (submission->live != nullptr) submission->wanted_by = now;
  submission->serves_live_input = submission->live != nullptr;
  submission->workflow = std::move(plan.workflow);
  submission->most_segments = plan.most_segments;
  submission->segmenter = std::move(plan.segmenter);
  submission->arrival = now;
  if (request.timeout) submission->due = now + std::clamp(*request.timeout, {}, longest_timeout);
  submission->request = std::move(request);
  return submission;
}

Channel::Setup channel_setup(const Submission& submission, std::string id,
                             const Environment& environment) {
  const Request& request = submission.request;
  return {.context = {std::move(id), request.kind, request.model,
                      environment.timestamp(submission.arrival), submission.key},
          .stream = request.stream,
          .pause_at = environment.config.max_unread_chunks,
          .fail_at = environment.config.max_buffered_chunks};
}

}  // namespace troupe::actors
