#include "cli/text_input.hpp"

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "text/text_file.hpp"
#include "troupe/synthesis.hpp"

namespace troupe::cli {

std::string read_text(const std::string& name) {
  const std::string shown = name == "-" ? "standard input" : name;
  const auto fail = [&](const std::string& cause) {
    return std::runtime_error(shown + ": " + cause);
  };
  const std::shared_ptr<FILE> file(name == "-" ? stdin : std::fopen(name.c_str(), "rbe"),
                                   [](FILE* own) {
                                     if (own != nullptr && own != stdin) std::fclose(own);
                                   });
  if (!file) throw fail(std::strerror(errno));
  std::string bytes;
  for (std::array<char, 1 << 16> block{}; std::feof(file.get()) == 0;) {
    bytes.append(block.data(), std::fread(block.data(), 1, block.size(), file.get()));
    if (std::ferror(file.get()) != 0) throw fail(std::strerror(errno));
    if (bytes.size() > Synthesis::longest_text) throw fail("the text is longer than 16 MiB");
  }
  return text::decode_text_file(bytes, shown);
}

}  // namespace troupe::cli
