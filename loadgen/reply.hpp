#pragma once

#include <boost/json/value.hpp>
#include <string_view>

#include "loadgen/target.hpp"

namespace troupe::load {

/// Reads a server's reply as it arrives: a transcription, plain or streamed, or sound.
class ReplyReader {
 public:
  static constexpr std::size_t longest_body = 16 << 20;

  /// A line of a header or a trailer, also of an interim reply.
  void take_header(std::string_view line);
  /// Returns false once the body is too large to go on with.
  bool take_body(std::string_view bytes, TimePoint now);
  /// The client has asked for an early ending.
  void expect_cancel() { expects_cancel_ = true; }
  /// The body is sound, which is counted and not kept, so it may have any length.
  void expect_sound() { expects_sound_ = true; }

  /// 0 until the final reply's status line has come.
  int status() const { return status_; }
  /// `broken` is why the connection failed before the reply was whole, if it did.
  Outcome finish(const std::string& broken, TimePoint now);

 private:
  /// Null if it is not JSON, or is too large.
  boost::json::value parse(std::string_view text);
  void take_timings(std::string_view list);
  void take_stream_line(std::string_view line, TimePoint now);
  void take_event(TimePoint now);
  void finish_refusal();
  void finish_stream(const std::string& broken);
  void finish_sound(const std::string& broken);
  void finish_plain(const std::string& broken);

  Outcome outcome_{.endings = 0};
  int status_ = 0;
  bool is_stream_ = false;
  bool expects_cancel_ = false;
  bool expects_sound_ = false;
  std::size_t body_bytes_ = 0;
  std::string excess_;  ///< Why the reply is too large, if it is.
  std::string body_;    ///< Of a stream, only the unfinished line.
  std::string event_;   ///< The data of the unfinished event.
};

}  // namespace troupe::load
