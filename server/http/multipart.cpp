#include "server/http/multipart.hpp"

#include <algorithm>
#include <cstring>

#include "server/http/message.hpp"
#include "server/http/syntax.hpp"

namespace troupe::server {
namespace {

constexpr std::size_t longest_boundary = 200;  // The standard says 70, which not all clients heed.
constexpr std::size_t most_blanks_after_boundary = 64;
constexpr std::string_view line_end = "\r\n";

[[noreturn]] void refuse_body(const std::string& why) {
  throw HttpError(400, "the multipart body is not well formed: " + why);
}

/// Unlike `find`, it takes linear time whatever the text.
std::size_t position_of(std::string_view wanted, std::string_view text) {
  const void* found = memmem(text.data(), text.size(), wanted.data(), wanted.size());
  return found == nullptr ? std::string_view::npos : static_cast<const char*>(found) - text.data();
}

/// `header` is lines, each after its line end.
WithParameters disposition_in(std::string_view header) {
  constexpr std::string_view start = "\r\ncontent-disposition:";
  const std::size_t at = position_of(start, lower_case(header));
  if (at == std::string_view::npos) refuse_body("a part has no Content-Disposition");
  header.remove_prefix(at + start.size());
  return WithParameters(header.substr(0, header.find(line_end)));
}

}  // namespace

MultipartParser::MultipartParser(std::string_view content_type, Sink& sink) : sink_(sink) {
  WithParameters type(content_type);
  if (type.kind != "multipart/form-data") {
    throw HttpError(400,
                    "the Content-Type must be multipart/form-data, and is " + shown(type.kind));
  }
  const std::string& boundary = type.parameters["boundary"];
  if (boundary.empty() || boundary.size() > longest_boundary) {
    throw HttpError(400, "the Content-Type needs a boundary of 1 to " +
                             std::to_string(longest_boundary) +
                             " characters; let the client library set that header itself");
  }
  delimiter_.append("\r\n--").append(boundary);
}

void MultipartParser::take(std::string_view bytes) {
  std::string_view rest = held_.append(bytes);
  for (bool moved_on = true; moved_on;) {
    switch (place_) {
      case Place::preamble:
      case Place::part_body:
        moved_on = read_to_boundary(rest);
        break;
      case Place::after_boundary:
        moved_on = read_after_boundary(rest);
        break;
      case Place::part_header:
        moved_on = read_part_header(rest);
        break;
      case Place::epilogue:
        return held_.clear();
    }
  }
  held_.erase(0, held_.size() - rest.size());
}

void MultipartParser::finish() const {
  if (place_ == Place::preamble)
    refuse_body("it has no line with the boundary of its Content-Type");
  if (place_ != Place::epilogue) refuse_body("it ends before its closing boundary");
}

bool MultipartParser::read_to_boundary(std::string_view& rest) {
  const std::size_t at = position_of(delimiter_, rest);
  const bool found = at != std::string_view::npos;
  const std::size_t before =
      found ? at : rest.size() - std::min(rest.size(), delimiter_.size() - 1);
  const std::size_t skipped = std::min(before, line_end_left_);
  line_end_left_ -= skipped;
  if (place_ == Place::part_body && before > skipped)
    sink_.add(rest.substr(skipped, before - skipped));
  rest.remove_prefix(found ? at + delimiter_.size() : before);
  if (found) place_ = Place::after_boundary;
  return found;
}

bool MultipartParser::read_after_boundary(std::string_view& rest) {
  if (rest.starts_with("--")) {
    place_ = Place::epilogue;
    return true;
  }
  const std::size_t blanks = std::min(rest.find_first_not_of(" \t"), rest.size());
  const std::string_view next = rest.substr(blanks, line_end.size());
  const bool is_complete = next.size() == line_end.size();
  if (blanks > most_blanks_after_boundary || (is_complete && next != line_end)) {
    refuse_body("a boundary is not followed by CR LF");
  }
  if (!is_complete) return false;
  rest.remove_prefix(blanks);
  place_ = Place::part_header;
  return true;
}

bool MultipartParser::read_part_header(std::string_view& rest) {
  constexpr std::string_view blank_line = "\r\n\r\n";
  const std::size_t end = position_of(blank_line, rest.substr(0, longest_part_header));
  if (end == std::string_view::npos) {
    if (rest.size() < longest_part_header) return false;
    throw HttpError(413, "a part's header is larger than 16 KiB");
  }
  WithParameters disposition = disposition_in(rest.substr(0, end));
  if (!disposition.parameters.contains("name")) refuse_body("a part has no name");
  // Browsers escape quotes with %, and aiohttp much else.
  sink_.begin_part(percent_decoded(disposition.parameters["name"]),
                   percent_decoded(disposition.parameters["filename"]));
  // After an empty part, Werkzeug lets the blank line's end also start the next boundary.
  rest.remove_prefix(end + line_end.size());
  line_end_left_ = line_end.size();
  place_ = Place::part_body;
  return true;
}

}  // namespace troupe::server
