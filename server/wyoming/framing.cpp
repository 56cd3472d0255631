#include "server/wyoming/framing.hpp"

#include <utility>

#include "server/field_values.hpp"
#include "server/json_fields.hpp"

namespace troupe::server {

using base::Json;

void WyomingReader::read_line(std::string_view line) {
  const auto header = object_in(line);
  const auto length_of = [&](const char* name, std::size_t most) {
    return number_of<std::size_t>(name, text_of(header, name), 0, most,
                                  "a number of bytes within max_message");
  };
  data_bytes_ = length_of("data_length", max_frame_);
  if (data_bytes_ > max_data_)
    throw HttpError(413, "an event's data may have 1 MiB more than max_text", nullptr, "too_large");
  payload_bytes_ = length_of("payload_length", max_frame_ - data_bytes_);
  const auto* data = object_at(header, "data");
  begun_ = {text_of(header, "type"), data != nullptr ? *data : boost::json::object()};
  if (begun_->type.empty()) throw HttpError(400, "an event has no type");
}

std::optional<WyomingEvent> WyomingReader::next() {
  if (!begun_) {
    const std::size_t end = std::string_view(input_).substr(0, longest_line).find('\n');
    if (end == std::string::npos && input_.size() >= longest_line)
      throw HttpError(413, "an event's first line is longer than 64 KiB");
    if (end == std::string::npos) return std::nullopt;
    read_line(std::string_view(input_).substr(0, end));
    input_.erase(0, end + 1);
  }
  if (!begun_ || input_.size() < data_bytes_ + payload_bytes_) return std::nullopt;
  if (data_bytes_ > 0) {
    for (auto& [name, value] : object_in(std::string_view(input_).substr(0, data_bytes_)))
      begun_->data[name] = std::move(value);
  }
  begun_->payload = input_.substr(data_bytes_, payload_bytes_);
  input_.erase(0, data_bytes_ + payload_bytes_);
  return std::exchange(begun_, std::nullopt);
}

std::string wyoming_frame(std::string_view type, const Json::Members& data,
                          std::string_view payload) {
  const std::string text = Json::object(data).text();
  Json::Members header{{"type", type}, {"data_length", text.size()}};
  if (!payload.empty()) header.emplace_back("payload_length", payload.size());
  return (Json::object(header).text() + '\n').append(text).append(payload);
}

}  // namespace troupe::server
