#include "audio/file/byte_source.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "base/scratch_file.hpp"
#include "troupe/error.hpp"

namespace troupe::audio {
namespace {

constexpr std::size_t block_bytes = 65'536;
constexpr int pause_milliseconds = 5;
/// A writer that filled the pipe was stopped by us, and on a busy machine is slow to go on.
constexpr int full_pipe_pause_milliseconds = 500;

[[noreturn]] void fail_with_errno(const char* action, ErrorCode code = ErrorCode::invalid_input) {
  const int cause = errno;
  const bool out_of_descriptors = cause == EMFILE || cause == ENFILE;
  throw Error(out_of_descriptors ? ErrorCode::overloaded : code,
              std::string(action) + ": " + std::generic_category().message(cause));
}

}  // namespace

ByteSource::ByteSource(const std::filesystem::path& path) {
  do {
    descriptor_ = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY);
  } while (descriptor_ < 0 && errno == EINTR);
  if (descriptor_ < 0) fail_with_errno("cannot be opened");
  opened_ = Descriptor(descriptor_);
  inspect();
}

ByteSource::ByteSource(int descriptor) : descriptor_(descriptor) { inspect(); }

ByteSource::ByteSource(std::span<const char> bytes)
    : memory_(std::in_place, bytes.data(), bytes.size()), seekable_(true), size_(bytes.size()) {}

void ByteSource::inspect() {
  struct stat status{};
  if (fstat(descriptor_, &status) != 0) fail_with_errno("cannot be read");
  if (S_ISDIR(status.st_mode)) throw Error(ErrorCode::invalid_input, "is a folder, not a file");
  if (!S_ISREG(status.st_mode)) return;
  seekable_ = true;
  start_ = std::max<std::int64_t>(lseek(descriptor_, 0, SEEK_CUR), 0);
  size_ = std::max<std::int64_t>(status.st_size - start_, 0);
}

std::size_t ByteSource::read_at(std::int64_t position, std::span<char> bytes) {
  if (memory_) {
    return memory_->copy(bytes.data(), bytes.size(),
                         std::min<std::size_t>(position, memory_->size()));
  }
  if (seekable_) return read_descriptor(position, bytes);
  // A named pipe or a terminal may give more after its end, which would be another input's.
  while (taken_ <= position && !size_) take_from_pipe();
  if (taken_ <= position) return 0;
  if (taken_ - position > std::ssize(kept_))
    throw Error(ErrorCode::invalid_input, "cannot be read from a pipe; give it as a file");
  return kept_.copy(bytes.data(), bytes.size(), kept_.size() - (taken_ - position));
}

bool ByteSource::is_ready(std::int64_t position) const {
  pollfd readable{.fd = descriptor_, .events = POLLIN};
  const int wait = pipe_was_full_ ? full_pipe_pause_milliseconds : pause_milliseconds;
  return size_ || position < taken_ || poll(&readable, 1, wait) > 0;
}

void ByteSource::make_seekable(std::int64_t position) {
  if (seekable_) return;
  spool_ = open_scratch_file();
  if (!spool_.is_open()) fail_with_errno("cannot make a temporary copy", ErrorCode::internal);
  std::string block(block_bytes, '\0');
  std::int64_t copied = 0;
  while (const std::size_t got = read_at(position + copied, block)) {
    copied += got;
    if (copied > max_spool_bytes) {
      throw Error(ErrorCode::invalid_input, "this format can be read from a pipe only up to " +
                                                std::to_string(max_spool_bytes >> 30) +
                                                " GiB; give it as a file");
    }
    if (write_all(spool_.get(), {block.data(), got}))
      fail_with_errno("cannot write a temporary copy", ErrorCode::overloaded);
  }
  descriptor_ = spool_.get();
  seekable_ = true;
  start_ = -position;
}

std::size_t ByteSource::read_descriptor(std::int64_t position, std::span<char> bytes) const {
  ssize_t got = -1;
  while ((got = seekable_ ? pread(descriptor_, bytes.data(), bytes.size(), start_ + position)
                          : read(descriptor_, bytes.data(), bytes.size())) < 0) {
    if (errno == EAGAIN) {
      pollfd readable{.fd = descriptor_, .events = POLLIN};
      poll(&readable, 1, -1);
    } else if (errno != EINTR) {
      fail_with_errno("cannot be read");
    }
  }
  return got;
}

void ByteSource::take_from_pipe() {
  std::string block(block_bytes, '\0');
  block.resize(read_descriptor(taken_, block));
  if (kept_.size() + block.size() > 2 * kept_bytes) kept_.erase(0, kept_.size() - kept_bytes);
  pipe_was_full_ = block.size() == block_bytes;
  kept_ += block;
  taken_ += std::ssize(block);
  if (block.empty()) size_ = taken_;
}

}  // namespace troupe::audio
