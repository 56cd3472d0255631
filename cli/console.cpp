#include "cli/console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <tuple>

#include "base/descriptor.hpp"
#include "base/printable.hpp"
#include "cli/interrupts.hpp"

namespace troupe::cli {
namespace {

constexpr std::chrono::milliseconds redraw_interval{100};
constexpr std::size_t bar_cells = 20;

std::size_t terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

std::string bar(double fraction) {
  const auto percent = static_cast<std::size_t>(100 * std::clamp(fraction, 0.0, 1.0));
  const std::size_t filled = percent * bar_cells / 100;
  return '[' + std::string(filled, '#') + std::string(bar_cells - filled, '.') + "] " +
         std::to_string(percent) + "%  ";
}

}  // namespace

void write_message(std::string_view text) { std::ignore = write_all(STDERR_FILENO, text); }

bool Console::has_terminal() {
  const char* kind = std::getenv("TERM");
  return isatty(STDERR_FILENO) == 1 && (kind == nullptr || std::string_view(kind) != "dumb");
}

void Console::print(std::string_view result) {
  const auto whole = defer_interrupt();
  if (const auto error = write_above_progress(STDOUT_FILENO, result)) {
    throw std::system_error(error, "cannot write to standard output");
  }
}

void Console::report(std::string_view message) {
  report_verbatim("troupe: " + base::printable(message) + '\n');
}

void Console::report_verbatim(std::string_view text) {
  std::ignore = write_above_progress(STDERR_FILENO, text);
}

void Console::show_progress(std::optional<double> fraction, std::string_view label) {
  if (!terminal_) return;
  const std::scoped_lock lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  if (!progress_.empty() && now - drawn_at_ < redraw_interval) return;
  drawn_at_ = now;
  // A line that wraps could not be erased.
  const std::string line = (fraction ? bar(*fraction) : "") + base::printable(label);
  progress_ = line.substr(0, terminal_columns() - 1);
  write_message(std::string(erase_line) + progress_);
}

void Console::hide_progress() {
  const std::scoped_lock lock(mutex_);
  if (!progress_.empty()) write_message(erase_line);
  progress_.clear();
}

std::error_code Console::write_above_progress(int descriptor, std::string_view text) {
  const std::scoped_lock lock(mutex_);
  if (!progress_.empty()) write_message(erase_line);
  const std::error_code error = write_all(descriptor, text);
  write_message(progress_);
  return error;
}

}  // namespace troupe::cli
