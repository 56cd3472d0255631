#include "speech/hub/hub_client.hpp"

#include <algorithm>
#include <charconv>
#include <thread>
#include <utility>

#include "speech/hub/content_hash.hpp"

namespace troupe::speech {
namespace {

/// Attempts at one file, however much each of them gains.
constexpr int max_total_attempts = 100;
/// How often the observer can end a pause.
constexpr std::chrono::milliseconds pause_slice{100};

[[noreturn]] void fail(const std::string& cause) {
  throw Error(ErrorCode::model_unavailable, cause);
}

[[noreturn]] void fail_with_status(int status) {
  const std::string answer = "the hub answered HTTP " + std::to_string(status);
  if (status >= 500 || status == 408 || status == 429) throw TransientError(answer);
  // To hide private models, the hub answers a wrong name just as it does a missing token.
  if (status == 401 || status == 403)
    fail(answer + "; check the name, and set a valid HF_TOKEN if the model is private or gated");
  fail(answer);
}

std::string unquoted(std::string_view etag) {
  if (etag.starts_with("W/")) etag.remove_prefix(2);
  if (etag.size() >= 2 && etag.front() == '"' && etag.back() == '"')
    etag = etag.substr(1, etag.size() - 2);
  return std::string(etag);
}

std::uint64_t parse_size(std::string_view text) {
  std::uint64_t size = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), size);
  if (error != std::errc() || end != text.data() + text.size()) fail("the hub gave no valid size");
  if (size > max_download_bytes)
    fail("it is larger than the limit of " + std::to_string(max_download_bytes) + " bytes");
  return size;
}

void keep_first(std::string& kept, const std::string& value) {
  if (kept.empty()) kept = value;
}

}  // namespace

HubClient::HubClient(HubSettings settings, std::string repository, DownloadObserver observer)
    : settings_(std::move(settings)),
      repository_(std::move(repository)),
      observer_(std::move(observer)) {}

std::optional<RemoteFile> HubClient::describe(const std::string& revision,
                                              const std::string& file) const {
  std::optional<RemoteFile> found;
  retry({.name = file}, [&] { found = describe_once(revision, file); }, [] { return 0U; });
  return found;
}

void HubClient::download(const RemoteFile& file, DownloadTarget& target) const {
  retry(file, [&] { download_once(file, target); }, [&] { return target.size(); });
}

void HubClient::report(const RemoteFile& file, std::uint64_t bytes_done) const {
  if (observer_ && !observer_({repository_, file.name, bytes_done, file.size}))
    throw Error(ErrorCode::stopped, "the download of " + repository_ + " was stopped");
}

HttpRequest HubClient::request_for(const std::string& revision, const std::string& file) const {
  const std::string path = "/" + repository_ + "/resolve/" + revision + "/" + file;
  return {.url = settings_.endpoint + escape_path(path),
          .bearer_token = settings_.token,
          .ca_bundle = settings_.ca_bundle};
}

std::optional<RemoteFile> HubClient::describe_once(const std::string& revision,
                                                   const std::string& file) const {
  std::string commit;
  std::string etag;
  std::string size;
  bool absent = false;
  HttpRequest request = request_for(revision, file);
  request.stall_timeout = settings_.answer_timeout;
  request.on_wait = [&] { report({.name = file}, 0); };
  // The hub describes a large file in its redirect. The store behind that has tags of its own.
  request.on_head = [&](const HttpHead& head) {
    absent = head.status == 404;
    if (!absent && head.status != 200 && !head.is_redirect()) fail_with_status(head.status);
    keep_first(commit, head.field("x-repo-commit"));
    keep_first(etag, head.field("x-linked-etag"));
    keep_first(size, head.field("x-linked-size"));
    if (head.is_redirect()) return commit.empty() || etag.empty() || size.empty();
    keep_first(etag, head.field("etag"));
    keep_first(size, head.field("content-length"));
    return false;
  };
  perform(request);

  if (absent) return std::nullopt;
  if (!is_hash(commit)) fail("the server named no valid commit; is HF_ENDPOINT a hub?");
  if (is_hash(revision) && commit != revision) fail("the hub answered for another commit");
  if (!is_hash(unquoted(etag))) fail("the hub gave no valid hash to check it against");
  return RemoteFile{file, commit, unquoted(etag), parse_size(size)};
}

void HubClient::download_once(const RemoteFile& file, DownloadTarget& target) const {
  if (target.size() > file.size) target.clear();
  if (target.size() == file.size) return;

  HttpRequest request = request_for(file.commit, file.name);
  request.first_byte = target.size();
  request.stall_timeout = settings_.stall_timeout;
  request.on_wait = [&] { report(file, target.size()); };
  request.on_head = [&](const HttpHead& head) {
    const std::string range_asked = "bytes " + std::to_string(target.size()) + "-";
    if (head.is_redirect()) return true;
    if (head.status == 206 && head.field("content-range").starts_with(range_asked)) return true;
    if (head.status != 200 && head.status != 206 && head.status != 416)
      fail_with_status(head.status);
    target.clear();
    if (head.status != 200) throw TransientError("the server did not send the range asked for");
    return true;
  };
  request.on_body = [&](std::string_view bytes) {
    if (bytes.size() > file.size - target.size()) {
      target.clear();
      fail("the server sent more than the " + std::to_string(file.size) + " bytes announced");
    }
    target.append(bytes);
  };
  perform(request);
  if (target.size() < file.size) throw TransientError("the transfer ended early");
}

void HubClient::retry(const RemoteFile& file, const std::function<void()>& attempt,
                      const std::function<std::uint64_t()>& bytes_done) const {
  const std::string subject = "cannot fetch " + file.name + " of " + repository_ + ": ";
  std::uint64_t furthest = bytes_done();
  int fruitless = 0;
  for (int attempts = 1;; ++attempts) {
    try {
      attempt();
      return;
    } catch (const TransientError& error) {
      fruitless = bytes_done() > furthest ? 0 : fruitless + 1;
      furthest = std::max(furthest, bytes_done());
      if (fruitless >= settings_.max_attempts || attempts == max_total_attempts)
        fail(subject + error.what());
    } catch (const Error& error) {
      if (error.code() == ErrorCode::stopped) throw;
      throw Error(error.code(), subject + error.what());
    }
    for (auto left = settings_.retry_pause * (1 << fruitless) / 2; left.count() > 0;
         left -= pause_slice) {
      report(file, bytes_done());
      std::this_thread::sleep_for(std::min(left, pause_slice));
    }
  }
}

}  // namespace troupe::speech
