#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "tests/fuzz/fuzz.hpp"

namespace troupe::fuzz {

void try_named_parser(std::string_view input, std::initializer_list<Parser> parsers) {
  const auto* parser = std::ranges::find(parsers, take_line(input), &Parser::name);
  if (parser != parsers.end()) parser->check(input);
}

void require(bool holds, const char* promise) {
  if (holds) return;
  std::fprintf(stderr, "A promise is broken: %s\n", promise);
  std::abort();
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  return line;
}

std::vector<std::string_view> pieces_of(std::string_view text, std::size_t longest) {
  std::vector<std::string_view> pieces;
  for (; !text.empty(); text.remove_prefix(pieces.back().size())) {
    const std::size_t chance = static_cast<unsigned char>(text.front()) + text.size();
    pieces.push_back(text.substr(0, 1 + chance % longest));
  }
  return pieces;
}

int file_with(std::string_view bytes) {
  static const int file = memfd_create("input", MFD_CLOEXEC);
  require(ftruncate(file, 0) == 0 &&
              pwrite(file, bytes.data(), bytes.size(), 0) == std::ssize(bytes) &&
              lseek(file, 0, SEEK_SET) == 0,
          "the input can be written");
  return file;
}

}  // namespace troupe::fuzz

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  troupe::fuzz::try_input({reinterpret_cast<const char*>(bytes), size});
  return 0;
}
