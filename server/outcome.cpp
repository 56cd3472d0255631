#include "server/outcome.hpp"

#include <array>
#include <cmath>
#include <ctime>

#include "base/json.hpp"
#include "base/printable.hpp"

namespace troupe::server {
namespace {

using base::Json;

constexpr std::size_t longest_text = 255;

std::string utc_text(std::chrono::system_clock::time_point time) {
  const std::time_t seconds = std::chrono::system_clock::to_time_t(time);
  std::tm fields{};
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%FT%T.", gmtime_r(&seconds, &fields));
  const auto milliseconds = duration_cast<Milliseconds>(time.time_since_epoch()).count() % 1000;
  return text.data() + std::to_string(1000 + milliseconds).substr(1) + 'Z';
}

/// Whatever its bytes, it stays within its quotes and its line, and cannot steer a terminal.
Json json_text(std::string_view bytes) { return base::valid_utf8(bytes.substr(0, longest_text)); }

}  // namespace

std::string log_line(const Outcome& outcome, LogFormat format,
                     std::chrono::system_clock::time_point now) {
  Json::Members members{{"time", utc_text(now)},
                        {"id", outcome.id},
                        {"address", outcome.peer},
                        {"method", json_text(outcome.method)},
                        {"path", json_text(outcome.path)},
                        {"status", outcome.status},
                        {"ms", duration_cast<Milliseconds>(outcome.took).count()}};
  if (const auto& work = outcome.work) {
    members.insert(members.end(), {{"model", json_text(work->model)},
                                   {"file", json_text(work->file_name)},
                                   {"audio_seconds", std::round(work->audio_seconds * 100) / 100},
                                   {"ending", work->ending}});
    if (work->warnings > 0) members.emplace_back("warnings", work->warnings);
  }
  if (format == LogFormat::json) return Json::object(members).text();

  std::string line;
  for (const auto& [name, value] : members) {
    const std::string& text = value.text();
    const bool needs_no_quotes =
        text.starts_with('"') && text.size() > 2 && text.find_first_of(" =\\") == std::string::npos;
    line.append(line.empty() ? "" : " ").append(name).append("=");
    line += needs_no_quotes ? text.substr(1, text.size() - 2) : text;
  }
  return line;
}

}  // namespace troupe::server
