#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/printable.hpp"
#include "hub/hub_answer.hpp"
#include "hub/repository_cache.hpp"
#include "loadgen/reply.hpp"
#include "tests/fuzz/fuzz.hpp"

// What our clients read: the hub's answers and names, and a server's replies to the load harness.
namespace troupe::fuzz {
namespace {

namespace fs = std::filesystem;

bool lies_in(const fs::path& folder, const fs::path& path) {
  return path.lexically_normal() == path && path.parent_path() == folder;
}

/// A status on a line, and then a line of NAME:VALUE for each field.
hub::HttpHead head_of(std::string_view lines) {
  hub::HttpHead head;
  const std::string_view status = take_line(lines);
  std::from_chars(status.begin(), status.end(), head.status);
  while (!lines.empty()) {
    const std::string_view line = take_line(lines);
    const std::size_t colon = line.find(':');
    head.fields.emplace(line.substr(0, colon), line.substr(colon + 1));
  }
  return head;
}

void check_hub_answer(std::string_view lines) {
  using namespace hub;
  const hub::HttpHead head = head_of(lines);
  const std::string text = hub::refusal_text(head);
  require(text.size() < 1300 && base::printable(text) == text,
          "the hub's words are short and harmless");
  require(hub::wait_asked(head).value_or(std::chrono::seconds(0)).count() >= 0,
          "a wait is not negative");
  try {
    require(hub::whole_size(head) <= hub::max_download_bytes, "a size keeps to its limit");
    hub::FileDescription description;
    description.take(head);
    const hub::RemoteFile file = description.file("file");
    require(file.size <= hub::max_download_bytes, "a size keeps to its limit");
    require(lies_in("/cache", "/cache/" + file.hash) && lies_in("/cache", "/cache/" + file.commit),
            "a hash and a commit name nothing outside the cache");
  } catch (const Error& error) {
    require(error.code() == ErrorCode::model_unavailable, "a bad answer is the hub's fault");
  }
}

void check_repository(std::string_view name) {
  if (!hub::is_repository_name(name)) return;
  const fs::path blob = hub::RepositoryCache("/cache", std::string(name)).blob("hash");
  require(lies_in("/cache", blob.parent_path().parent_path()),
          "a repository has a folder of its own in the cache");
}

/// The reply is the lines of its header, an empty line, and its body.
load::Outcome outcome_of(std::string_view reply, bool is_sound, std::size_t longest_piece) {
  load::ReplyReader reader;
  if (is_sound) reader.expect_sound();
  for (auto line = take_line(reply); !line.empty(); line = take_line(reply))
    reader.take_header(line);
  for (const std::string_view piece : pieces_of(reply, longest_piece)) reader.take_body(piece, {});
  return reader.finish("", {});
}

template <bool IsSound>
void check_reply(std::string_view reply) {
  const load::Outcome outcome = outcome_of(reply, IsSound, 1000);
  const auto essence = [](const load::Outcome& of) {
    return std::tie(of.result, of.endings, of.text, of.error_kind, of.error, of.first_text);
  };
  require(essence(outcome) == essence(outcome_of(reply, IsSound, 3)), "splitting changes nothing");
  if (outcome.result == load::Outcome::Result::completed) {
    require(
        outcome.endings == 1 && (IsSound ? outcome.player.has_value() : outcome.text.has_value()),
        "a completed request has one ending, and what it asked for");
  } else {
    require(!outcome.error_kind.empty(), "a failure has a kind");
  }
  require(outcome.retry_after >= load::Seconds(0), "a client's rest is not negative");
  for (const auto& [stage, milliseconds] : outcome.stage_ms)
    require(std::isfinite(milliseconds) && milliseconds >= 0, "a stage's time is a time");
}

}  // namespace

void try_input(std::string_view input) {
  try_named_parser(input, {{"hub", check_hub_answer},
                           {"repository", check_repository},
                           {"text", check_reply<false>},
                           {"sound", check_reply<true>}});
}

}  // namespace troupe::fuzz
