#include "hub/files/model_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <string_view>
#include <system_error>
#include <utility>

namespace troupe::hub {
namespace {

/// Set only during `files_opened_by`.
thread_local std::set<std::filesystem::path>* opened_files = nullptr;

}  // namespace

Error file_error(const std::filesystem::path& file, const std::string& cause) {
  return {ErrorCode::model_unavailable, file.string() + ": " + cause};
}

bool file_exists(const std::filesystem::path& file) {
  std::error_code ignored;
  return std::filesystem::exists(file, ignored);
}

ModelFile::ModelFile(std::filesystem::path path)
    // Without O_NONBLOCK, opening a named pipe would wait for a writer.
    : path_(std::move(path)), descriptor_(open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  struct stat status = {};
  if (!descriptor_.is_open() || fstat(descriptor_.get(), &status) != 0)
    throw file_error(path_, std::generic_category().message(errno));
  if (!S_ISREG(status.st_mode)) throw file_error(path_, "not a regular file");
  size_ = status.st_size;
  if (opened_files != nullptr) opened_files->insert(path_);

  constexpr std::string_view lfs_pointer = "version https://git-lfs";
  if (read_text(0, std::min<std::uint64_t>(size_, lfs_pointer.size())) == lfs_pointer)
    throw file_error(path_, "a Git LFS pointer, not the file itself; run `git lfs pull` there");
}

void ModelFile::read(std::uint64_t offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count =
        pread(descriptor_.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw file_error(path_, std::generic_category().message(errno));
    if (count == 0) throw file_error(path_, "cut off before byte " + std::to_string(offset));
    offset += count;
    bytes = bytes.subspan(count);
  }
}

std::string ModelFile::read_text(std::uint64_t offset, std::size_t length) const {
  std::string text(length, '\0');
  read(offset, std::as_writable_bytes(std::span(text)));
  return text;
}

std::set<std::filesystem::path> files_opened_by(const std::function<void()>& action) {
  std::set<std::filesystem::path> files;
  auto* const outer = std::exchange(opened_files, &files);
  try {
    action();
  } catch (...) {
    opened_files = outer;
    throw;
  }
  opened_files = outer;
  return files;
}

std::string read_text_file(const std::filesystem::path& path) {
  const ModelFile file(path);
  if (file.size() > max_text_file_bytes)
    throw file_error(path,
                     "larger than the limit of " + std::to_string(max_text_file_bytes) + " bytes");
  std::string text = file.read_text(0, file.size());
  if (text.starts_with("\xFF\xFE")) throw file_error(path, "it is in UTF-16; save it as UTF-8");
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  return text;
}

}  // namespace troupe::hub
