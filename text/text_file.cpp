#include "text/text_file.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <memory>

#include "text/utf8.hpp"
#include "troupe/error.hpp"

namespace troupe::text {
namespace {

const char* encoding_marked_in(std::string_view bytes) {
  using namespace std::string_view_literals;
  if (bytes.starts_with("\xFF\xFE\0\0"sv) || bytes.starts_with("\0\0\xFE\xFF"sv)) return "UTF-32";
  return bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF") ? "UTF-16" : "UTF-8";
}

}  // namespace

std::string decode_text_file(std::string_view bytes, const std::string& name) {
  const char* encoding = encoding_marked_in(bytes);
  iconv_t opened = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(opened) == -1)
    throw Error(ErrorCode::internal, name + ": this system cannot read " + encoding);
  const std::unique_ptr<void, decltype(&iconv_close)> converter(opened, iconv_close);
  std::string text;
  std::array<char, 1 << 16> block{};
  char* from = const_cast<char*>(bytes.data());  // iconv only reads it.
  bool is_valid = true;
  for (std::size_t left = bytes.size(); left > 0 && is_valid;) {
    char* to = block.data();
    std::size_t room = block.size();
    is_valid = iconv(converter.get(), &from, &left, &to, &room) != SIZE_MAX || errno == E2BIG;
    text.append(block.data(), to);
  }
  // iconv lets code points beyond Unicode's last through.
  if (!is_valid || text.find('\0') != std::string::npos || valid_utf8(text) != text) {
    const std::string_view good = std::string_view(text).substr(0, text.find('\0'));
    throw Error(ErrorCode::invalid_input,
                name + ": line " + std::to_string(1 + std::ranges::count(good, '\n')) +
                    " is not text in a Unicode encoding; save it as UTF-8");
  }
  return text.erase(0, text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

}  // namespace troupe::text
