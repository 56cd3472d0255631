#include <sys/resource.h>

#include <algorithm>
#include <random>
#include <unordered_map>

#include "base/json.hpp"
#include "loadgen/http_post.hpp"
#include "loadgen/realtime_calls.hpp"
#include "loadgen/scenario.hpp"
#include "loadgen/strings.hpp"
#include "loadgen/texts.hpp"

namespace troupe::load {
namespace {

constexpr Milliseconds cancel_limit = std::chrono::seconds(30);
/// For each request: its connection, its upload, and a connection to cancel it by.
constexpr rlim_t files_for_a_request = 3;
constexpr rlim_t other_files = 64;

/// Raises the limit on open files as far as it may be, and returns the requests that fit it.
int make_room_for_requests() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlim_t enough = other_files + files_for_a_request * Scenario::most_in_flight;
  const rlimit raised{std::max(limit.rlim_cur, std::min(enough, limit.rlim_max)), limit.rlim_max};
  if (setrlimit(RLIMIT_NOFILE, &raised) == 0) limit = raised;
  const rlim_t usable = std::clamp(limit.rlim_cur, other_files, enough) - other_files;
  return static_cast<int>(usable / files_for_a_request);
}

void ask_to_transcribe(const Call& call, HttpPost& post) {
  const Traffic& traffic = *call.traffic;
  post.add_field("model", traffic.model.empty() ? "whisper-1" : traffic.model);
  post.add_field("response_format", "json");
  if (!call.language().empty()) post.add_field("language", call.language());
  if (traffic.stream) post.add_field("stream", "true");
  post.add_file("file", call.clip->file);
}

void ask_to_speak(const Call& call, HttpPost& post) {
  const std::string& voice = call.traffic->model;
  post.set_json(base::Json::object({{"model", "tts-1"},
                                    {"voice", voice.empty() ? "alloy" : voice},
                                    {"input", call.clip->text},
                                    {"response_format", "pcm"}})
                    .text());
  post.reply().expect_sound();
}

class ServerTarget final : public Target {
 public:
  explicit ServerTarget(const Server& server) : server_(server), base_(base_url(server.url)) {}

  std::string name() const override { return base_; }
  int capacity() const override { return capacity_; }

  void start(const Call& call) override {
    const Traffic& traffic = *call.traffic;
    std::vector<std::pair<std::string, std::string>> headers{{"X-Request-Id", request_id(call.id)}};
    if (traffic.priority != 0) headers.emplace_back("X-Priority", figure(traffic.priority));
    if (traffic.deadline)
      headers.emplace_back("X-Deadline-Ms", figure(std::round(1000 * traffic.deadline->count())));
    if (traffic.live) return live_.start(call, headers);
    auto post = std::make_unique<HttpPost>(
        loop_, server_, base_ + (traffic.speak ? "/audio/speech" : "/audio/transcriptions"));
    for (auto& [name, value] : headers) post->add_header(name.append(": ").append(value));
    traffic.speak ? ask_to_speak(call, *post) : ask_to_transcribe(call, *post);
    post->send();
    ids_[post->handle()] = call.id;
    posts_[call.id] = std::move(post);
  }

  void cancel(std::uint64_t id) override {
    live_.expect_cancel(id);
    if (posts_.contains(id)) posts_.at(id)->reply().expect_cancel();
    if (std::ssize(cancels_) >= capacity_) return;
    auto post = std::make_unique<HttpPost>(loop_, server_,
                                           base_ + "/requests/" + request_id(id) + "/cancel");
    post->send(cancel_limit);
    CURL* handle = post->handle();
    cancels_[handle] = std::move(post);
  }

  void drop(std::uint64_t id) override {
    live_.drop(id);
    if (const auto post = posts_.extract(id)) ids_.erase(post.mapped()->handle());
  }

  void wait(TimePoint until) override {
    loop_.wait(live_.empty() ? until : std::min(until, Clock::now() + Milliseconds(1)));
  }

  std::vector<Outcome> collect() override {
    std::vector<Outcome> outcomes = live_.collect();
    for (const auto& [handle, code] : loop_.advance()) {
      // A cancel's own reply says nothing that the request's will not.
      if (cancels_.erase(handle) > 0) continue;
      const std::uint64_t id = ids_.at(handle);
      outcomes.push_back(outcome_of(*posts_.at(id), code));
      outcomes.back().id = id;
      drop(id);
    }
    return outcomes;
  }

 private:
  std::string request_id(std::uint64_t id) const { return id_prefix_ + std::to_string(id); }

  Outcome outcome_of(HttpPost& post, CURLcode code) const {
    if (!post.was_sent()) {
      Outcome outcome{.ended = Clock::now(), .retry_after = rest_after_refusal};
      outcome.fail("unreachable", post.describe(code));
      outcome.fatal_if_first = "cannot reach " + base_ + ": " + outcome.error;
      return outcome;
    }
    const int status = post.reply().status();
    Outcome outcome = post.reply().finish(post.describe(code), Clock::now());
    hide_key(outcome.error);
    if (const std::string problem = problem_behind(status); !problem.empty()) {
      outcome.fatal_if_first =
          base_ + problem + " (HTTP " + figure(status) + "): " + one_line(outcome.error);
    }
    return outcome;
  }

  /// For the statuses that more requests cannot change.
  std::string problem_behind(int status) const {
    if (status == 401)
      return server_.api_key.empty() ? " needs an API key" : " refused the API key";
    if (status == 403) return " refused the request";
    if (status == 404 || status == 405) return " has no such route or model";
    if (status >= 300 && status < 400) return " redirects, so give the URL that it leads to";
    return "";
  }

  /// A server may quote the key in its complaint.
  void hide_key(std::string& message) const {
    const std::string& key = server_.api_key;
    constexpr std::string_view stand_in = "[key]";
    if (key.empty()) return;
    for (std::size_t at = message.find(key); at != std::string::npos;
         at = message.find(key, at + stand_in.size())) {
      message.replace(at, key.size(), stand_in);
    }
  }

  const Server& server_;
  std::string base_;
  int capacity_ = make_room_for_requests();
  /// Not from the seed, or two runs against one server would cancel each other's requests.
  std::string id_prefix_ = "load-" + figure(std::random_device()()) + '-';
  CurlLoop loop_{capacity_};
  RealtimeCalls live_{server_, base_};
  std::unordered_map<std::uint64_t, std::unique_ptr<HttpPost>> posts_;
  std::unordered_map<CURL*, std::uint64_t> ids_;
  std::unordered_map<CURL*, std::unique_ptr<HttpPost>> cancels_;
};

}  // namespace

std::unique_ptr<Target> make_target(const Server& server, int clients) {
  check(server);
  auto target = std::make_unique<ServerTarget>(server);
  if (target->capacity() < std::max(clients, 1)) {
    throw Error(ErrorCode::invalid_input,
                "the limit on open files leaves room for " + counted(target->capacity(), "client") +
                    "; raise it to " + figure(other_files + files_for_a_request * clients) +
                    " with ulimit -n");
  }
  return target;
}

}  // namespace troupe::load
