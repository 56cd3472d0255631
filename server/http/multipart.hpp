#pragma once

#include <string>
#include <string_view>

namespace troupe::server {

/// Reads multipart/form-data as it arrives, in pieces of any size, and holds back only what may
/// start a boundary. Every member throws `HttpError` for a body that is not well formed.
class MultipartParser {
 public:
  static constexpr std::size_t longest_part_header = 16 << 10;

  class Sink {
   public:
    virtual ~Sink() = default;

    virtual void begin_part(const std::string& name, const std::string& file_name) = 0;
    virtual void add(std::string_view bytes) = 0;
  };

  MultipartParser(std::string_view content_type, Sink& sink);

  void take(std::string_view bytes);
  /// At the end of the body.
  void finish() const;

 private:
  enum class Place { preamble, after_boundary, part_header, part_body, epilogue };

  // Each returns whether it came to the next place.
  bool read_to_boundary(std::string_view& rest);
  bool read_after_boundary(std::string_view& rest);
  bool read_part_header(std::string_view& rest);

  Sink& sink_;
  std::string delimiter_;
  Place place_ = Place::preamble;
  std::size_t line_end_left_ = 0;  // Of the blank line before the part's body.
  std::string held_ = "\r\n";      // So that a boundary at the start needs no special case.
};

}  // namespace troupe::server
