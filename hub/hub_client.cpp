#include "hub/hub_client.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include "hub/content_hash.hpp"

namespace troupe::hub {
namespace {

using std::chrono::milliseconds;
using std::chrono::seconds;

/// Attempts at one file, however much each of them gains.
constexpr int max_total_attempts = 100;
/// How often the pause doubles, after each 429 that does not say how long to wait.
constexpr int max_doublings = 6;
/// How often the observer can end a pause.
constexpr milliseconds pause_slice{100};

struct TokenRefused : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A 429, or a server's error that says when to come back.
struct ToldToWait : std::runtime_error {
  ToldToWait(const std::string& answer, std::optional<seconds> asked)
      : std::runtime_error(answer), asked(asked) {}

  std::optional<seconds> asked;
};

std::string seconds_text(milliseconds time) {
  return std::to_string(std::chrono::round<seconds>(time).count()) + " s";
}

/// The waits that the hub imposes on one request, which have one limit together.
class ImposedWaits {
 public:
  explicit ImposedWaits(const HubSettings& settings) : settings_(settings) {}

  /// Nothing if that wait would pass the limit.
  std::optional<milliseconds> next(std::optional<seconds> asked) {
    if (asked > std::chrono::ceil<seconds>(settings_.rate_limit_timeout)) return std::nullopt;
    // The hub rounds its time down, so a pause is added to it.
    const milliseconds wait = asked
                                  ? *asked + settings_.retry_pause
                                  : settings_.retry_pause * (1 << std::min(count_, max_doublings));
    ++count_;
    total_ += wait;
    return total_ <= settings_.rate_limit_timeout ? std::optional(wait) : std::nullopt;
  }

  std::string why_not(const ToldToWait& refusal) const {
    return refusal.what() +
           (refusal.asked ? " and asks for " + std::to_string(refusal.asked->count()) + " s more"
                          : "") +
           ", but waits are limited to " + seconds_text(settings_.rate_limit_timeout) +
           " in all; try again later" + (settings_.token.empty() ? ", or set HF_TOKEN" : "");
  }

 private:
  const HubSettings& settings_;
  int count_ = 0;
  milliseconds total_{0};
};

}  // namespace

HubClient::HubClient(HubSettings settings, std::string repository, DownloadObserver observer)
    : settings_(std::move(settings)),
      repository_(std::move(repository)),
      observer_(std::move(observer)) {}

Lookup HubClient::look_up(const std::string& revision, const std::string& file) {
  Lookup found;
  retry({.name = file}, [&] { found = look_up_once(revision, file); }, [] { return 0U; });
  return found;
}

void HubClient::download(RemoteFile file, DownloadTarget& target) {
  retry(file, [&] { download_once(file, target); }, [&] { return target.size(); });
}

void HubClient::report(const RemoteFile& file, std::uint64_t bytes_done, std::string notice) const {
  if (observer_ &&
      !observer_({repository_, file.name, bytes_done, file.size.value_or(0), std::move(notice)}))
    throw Error(ErrorCode::stopped, "the download of " + repository_ + " was stopped");
}

HttpRequest HubClient::request_for(const std::string& revision, const std::string& file) const {
  const std::string path = "/" + repository_ + "/resolve/" + revision + "/" + file;
  return {.url = settings_.endpoint + escape_path(path),
          .bearer_token = settings_.token,
          .ca_bundle = settings_.ca_bundle};
}

Lookup HubClient::look_up_once(const std::string& revision, const std::string& file) const {
  FileDescription description;
  std::optional<Lookup> not_found;
  HttpRequest request = request_for(revision, file);
  request.stall_timeout = settings_.answer_timeout;
  request.on_wait = [&] { report({.name = file}, 0); };
  request.on_head = [&](const HttpHead& head) {
    if (head.status == 200 || head.is_redirect()) return description.take(head);
    if (head.status != 404) fail_with_refusal(head);
    not_found = Lookup{.is_absent_for_good = head.field("x-error-code") == "EntryNotFound"};
    return false;
  };
  perform(request);

  if (not_found) return *not_found;
  const RemoteFile remote = description.file(file);
  if (is_hash(revision) && remote.commit != revision)
    throw_unavailable("the hub answered for another commit");
  return {remote};
}

void HubClient::download_once(RemoteFile& file, DownloadTarget& target) const {
  const auto most_bytes = [&] { return file.size.value_or(max_download_bytes); };
  if (target.size() > most_bytes()) target.clear();
  if (target.size() == file.size) return;

  HttpRequest request = request_for(file.commit, file.name);
  request.first_byte = target.size();
  request.stall_timeout = settings_.stall_timeout;
  request.on_wait = [&] { report(file, target.size()); };
  request.on_head = [&](const HttpHead& head) {
    if (head.is_redirect()) return true;
    if (head.status != 200 && head.status != 206 && head.status != 416) fail_with_refusal(head);
    const std::string range_asked = "bytes " + std::to_string(target.size()) + "-";
    if (head.status != 206 || !head.field("content-range").starts_with(range_asked)) {
      target.clear();
      if (head.status != 200) throw TransientError("the server did not send the range asked for");
    }
    if (!file.size) file.size = whole_size(head);
    return true;
  };
  request.on_body = [&](std::string_view bytes) {
    if (target.size() + bytes.size() > most_bytes()) {
      target.clear();
      throw_unavailable("the server sent more than the " + std::to_string(most_bytes()) +
                        " bytes " + (file.size ? "announced" : "allowed"));
    }
    target.append(bytes);
  };
  perform(request);
  if (target.size() < file.size.value_or(0)) throw TransientError("the transfer ended early");
}

void HubClient::fail_with_refusal(const HttpHead& head) const {
  const int status = head.status;
  const std::string answer = "the hub answered " + refusal_text(head);
  const std::optional<seconds> asked = wait_asked(head);
  if (status == 429 || (status >= 500 && asked)) throw ToldToWait(answer, asked);
  if (status >= 500 || status == 408) throw TransientError(answer);
  if (status != 401 && status != 403) throw_unavailable(answer);
  if (status == 401 && !settings_.token.empty()) throw TokenRefused(refusal_text(head));
  // To hide private models, the hub answers a wrong name just as it does a missing token.
  throw_unavailable(answer + (token_refusal_.empty() ? "" : ", after it " + token_refusal_) +
                    "; check the name, and set a valid HF_TOKEN if the model is private or gated");
}

void HubClient::retry(const RemoteFile& file, const std::function<void()>& attempt,
                      const std::function<std::uint64_t()>& bytes_done) {
  const std::string subject = "cannot fetch " + file.name + " of " + repository_ + ": ";
  ImposedWaits waits(settings_);
  std::uint64_t furthest = bytes_done();
  int fruitless = 0;
  for (int attempts = 1;; ++attempts) {
    try {
      attempt();
      return;
    } catch (const TokenRefused& refusal) {
      settings_.token.clear();
      token_refusal_ = std::string("refused the token with ") + refusal.what();
      report(file, bytes_done(), "the hub " + token_refusal_ + "; trying without it");
    } catch (const ToldToWait& refusal) {
      if (attempts >= max_total_attempts) throw_unavailable(subject + refusal.what());
      const std::optional<milliseconds> wait = waits.next(refusal.asked);
      if (!wait) throw_unavailable(subject + waits.why_not(refusal));
      report(file, bytes_done(), refusal.what() + ("; trying again in " + seconds_text(*wait)));
      pause(*wait, file, bytes_done());
    } catch (const TransientError& error) {
      fruitless = bytes_done() > furthest ? 0 : fruitless + 1;
      furthest = std::max(furthest, bytes_done());
      if (fruitless >= settings_.max_attempts || attempts >= max_total_attempts)
        throw_unavailable(subject + error.what());
      pause(settings_.retry_pause * (1 << fruitless) / 2, file, bytes_done());
    } catch (const Error& error) {
      if (error.code() == ErrorCode::stopped) throw;
      throw Error(error.code(), subject + error.what());
    }
  }
}

void HubClient::pause(milliseconds length, const RemoteFile& file, std::uint64_t bytes_done) const {
  for (milliseconds left = length; left.count() > 0; left -= pause_slice) {
    report(file, bytes_done);
    std::this_thread::sleep_for(std::min(left, pause_slice));
  }
}

}  // namespace troupe::hub
