#pragma once

#include <chrono>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

namespace troupe::cli {

/// To standard error, whose failures have nowhere to be reported.
void write_message(std::string_view text);

/// Standard output and standard error, with a progress bar that stays below what they show.
class Console {
 public:
  static constexpr std::string_view erase_line = "\r\x1B[K";

  ~Console() { hide_progress(); }

  /// Whether standard error can show a progress bar.
  static bool has_terminal();

  /// A result, on standard output, from the main thread. Throws if it cannot be written.
  void print(std::string_view result);

  // The rest write to standard error, from any thread.

  /// One line after the program's name. Whatever the message quotes is made printable.
  void report(std::string_view message);
  void report_verbatim(std::string_view text);
  /// Does nothing without a terminal. With no `fraction` there is only the label.
  void show_progress(std::optional<double> fraction, std::string_view label);
  void hide_progress();

 private:
  std::error_code write_above_progress(int descriptor, std::string_view text);

  std::mutex mutex_;
  bool terminal_ = has_terminal();
  std::string progress_;
  std::chrono::steady_clock::time_point drawn_at_;
};

}  // namespace troupe::cli
