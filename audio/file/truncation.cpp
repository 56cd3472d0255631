#include "audio/file/truncation.hpp"

#include <bit>

#include "audio/file/integers.hpp"

namespace troupe::audio {
namespace {

/// Takes one EBML number off the front of `bytes`; nothing if they end within it.
std::optional<std::uint64_t> take_ebml_number(std::string_view& bytes) {
  if (bytes.empty()) return std::nullopt;
  const std::size_t length = std::countl_zero(static_cast<unsigned char>(bytes[0])) + 1;
  if (length > 8 || length > bytes.size()) return std::nullopt;
  const std::uint64_t all_ones = (std::uint64_t{1} << 7 * length) - 1;
  const std::uint64_t value = big_endian(bytes.substr(0, length)) & all_ones;
  bytes.remove_prefix(length);
  // All ones is an unknown size: counting it as none steps into the element's children.
  return value == all_ones ? 0 : value;
}

}  // namespace

std::optional<std::int64_t> promised_sample_bytes(std::string_view head,
                                                  std::int64_t samples_offset) {
  if (samples_offset < 16 || samples_offset > std::ssize(head)) return std::nullopt;
  const std::string_view before = head.substr(samples_offset - 16, 16);
  std::int64_t size = 0;
  if (head.starts_with("RIFF") && before.substr(8, 4) == "data") {
    size = little_endian(before.substr(12));
  } else if (head.starts_with("FORM") && before.starts_with("SSND")) {
    size = big_endian(before.substr(4, 4)) - 8;
  }
  if (size <= 0 || size >= least_placeholder) return std::nullopt;
  return size;
}

std::int64_t promised_matroska_bytes(std::string_view head) {
  const std::size_t segment = head.find("\x18\x53\x80\x67");
  if (segment == std::string_view::npos) return 0;
  std::string_view rest = head.substr(segment + 4);
  const std::uint64_t size = take_ebml_number(rest).value_or(0);
  return static_cast<std::int64_t>(head.size() - rest.size() + size);
}

bool ends_inside_ogg_page(std::string_view tail) {
  constexpr std::size_t header_bytes = 27;
  const std::size_t start = tail.rfind("OggS");
  if (start == std::string_view::npos) return false;
  const std::string_view page = tail.substr(start);
  if (page.size() < header_bytes) return true;
  const auto segments = static_cast<unsigned char>(page[header_bytes - 1]);
  std::size_t size = header_bytes + segments;
  for (const unsigned char length : page.substr(header_bytes, segments)) size += length;
  return page.size() < size;
}

bool ends_inside_matroska_cluster(std::string_view tail) {
  const std::size_t start = tail.rfind("\x1F\x43\xB6\x75");
  if (start == std::string_view::npos) return false;
  for (std::string_view rest = tail.substr(start); !rest.empty();) {
    const auto id = take_ebml_number(rest);
    const auto size = take_ebml_number(rest);
    if (!id || !size || *size > rest.size()) return true;
    rest.remove_prefix(*size);
  }
  return false;
}

}  // namespace troupe::audio
