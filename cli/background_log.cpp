#include "cli/background_log.hpp"

#include <spdlog/async_logger.h>
#include <spdlog/details/thread_pool.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <future>

namespace troupe::cli {

struct BackgroundLog::Parts {
  static constexpr std::size_t most_lines_waiting = 8192;

  std::shared_ptr<spdlog::details::thread_pool> thread =
      std::make_shared<spdlog::details::thread_pool>(most_lines_waiting, 1);
  std::shared_ptr<spdlog::logger> logger = std::make_shared<spdlog::async_logger>(
      "lines", std::make_shared<spdlog::sinks::stderr_sink_st>(), thread,
      spdlog::async_overflow_policy::overrun_oldest);
};

BackgroundLog::BackgroundLog() : parts_(std::make_unique<Parts>()) {
  parts_->logger->set_pattern("%v");
}

BackgroundLog::~BackgroundLog() {
  std::packaged_task<void()> finish(
      [thread = std::move(parts_->thread)]() mutable { thread.reset(); });
  const auto finished = finish.get_future();
  try {
    std::thread(std::move(finish)).detach();
  } catch (const std::system_error&) {
    return;  // The task has been destroyed, and so has waited for the lines here.
  }
  finished.wait_for(std::chrono::seconds(1));
}

std::function<void(const std::string&)> BackgroundLog::writer(std::string prefix) {
  return [this, prefix = std::move(prefix)](const std::string& line) {
    parts_->logger->log(spdlog::level::info, spdlog::string_view_t(prefix + line));
  };
}

}  // namespace troupe::cli
