#include "cli/atomic_file.hpp"

#include <string>

#include "cli/interrupts.hpp"

namespace troupe::cli {

std::error_code write_atomically(const std::filesystem::path& path, std::string_view content,
                                 Sync sync) {
  const auto whole = defer_interrupt();
  return replace_file(path, content, sync);
}

void write_or_throw(const std::filesystem::path& path, std::string_view content) {
  const auto error = write_atomically(std::filesystem::absolute(path), content);
  if (error) throw std::system_error(error, "cannot write " + path.string());
}

}  // namespace troupe::cli
