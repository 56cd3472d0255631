#pragma once

#include <boost/json/object.hpp>
#include <optional>
#include <string>

#include "base/json.hpp"

// A frame is a line of JSON, and then as many bytes of JSON data and of payload as that says.
namespace troupe::server {

struct WyomingEvent {
  std::string type;
  boost::json::object data;
  std::string payload;
};

class WyomingReader {
 public:
  static constexpr std::size_t longest_line = 64 << 10;

  /// Only a payload of sound may fill `max_frame`. Data is parsed, copied and sent back, so it may
  /// have only 1 MiB more than `max_text`.
  explicit WyomingReader(std::size_t max_frame, std::size_t max_text = 0)
      : max_frame_(max_frame), max_data_(max_text + (1 << 20)) {}

  void take(std::string_view bytes) { input_ += bytes; }
  /// None until a frame is whole. Throws `HttpError` for one that is wrong or too large, after
  /// which nothing more can be read.
  std::optional<WyomingEvent> next();

 private:
  void read_line(std::string_view line);

  std::size_t max_frame_;
  std::size_t max_data_;
  std::string input_;
  std::optional<WyomingEvent> begun_;
  std::size_t data_bytes_ = 0;
  std::size_t payload_bytes_ = 0;
};

std::string wyoming_frame(std::string_view type, const base::Json::Members& data = {},
                          std::string_view payload = {});

}  // namespace troupe::server
