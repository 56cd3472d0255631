#include "base/replace_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <string>

#include "base/descriptor.hpp"

namespace troupe {
namespace {

std::error_code last_error() { return {errno, std::generic_category()}; }

}  // namespace

std::error_code replace_file(const std::filesystem::path& path, std::string_view content,
                             Sync sync) {
  std::error_code error;
  std::filesystem::create_directories(path.parent_path(), error);
  if (error) return error;

  // The draft's name is not made from the final one, which may already be as long as a name can be.
  const auto draft = path.parent_path() / (".troupe-" + std::to_string(std::random_device{}()));
  const int descriptor = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0) return last_error();
  error = write_all(descriptor, content);
  // Without this a power cut could leave an empty file, which the next run would skip as finished.
  if (!error && sync == Sync::now && !content.empty() && fdatasync(descriptor) != 0)
    error = last_error();
  if (close(descriptor) != 0 && !error) error = last_error();
  if (!error) std::filesystem::rename(draft, path, error);
  if (error) unlink(draft.c_str());
  return error;
}

}  // namespace troupe
