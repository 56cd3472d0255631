#include "audio/file/byte_input.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "posix/scratch_file.hpp"
#include "troupe/error.hpp"

namespace troupe::audio {
namespace {

constexpr std::size_t block_bytes = 65'536;

[[noreturn]] void fail_with_errno(const char* action, ErrorCode code = ErrorCode::invalid_input) {
  const int cause = errno;
  const bool out_of_descriptors = cause == EMFILE || cause == ENFILE;
  throw Error(out_of_descriptors ? ErrorCode::overloaded : code,
              std::string(action) + ": " + std::generic_category().message(cause));
}

void write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(written);
    } else if (errno != EINTR) {
      fail_with_errno("cannot write a temporary copy", ErrorCode::overloaded);
    }
  }
}

}  // namespace

ByteInput::Closer::~Closer() {
  if (descriptor >= 0) close(descriptor);
}

ByteInput::ByteInput(const std::filesystem::path& path) {
  do {
    descriptor_ = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY);
  } while (descriptor_ < 0 && errno == EINTR);
  if (descriptor_ < 0) fail_with_errno("cannot be opened");
  opened_.descriptor = descriptor_;
  inspect();
}

ByteInput::ByteInput(int descriptor) : descriptor_(descriptor) { inspect(); }

void ByteInput::inspect() {
  struct stat status{};
  if (fstat(descriptor_, &status) != 0) fail_with_errno("cannot be read");
  if (S_ISDIR(status.st_mode)) throw Error(ErrorCode::invalid_input, "is a folder, not a file");
  if (!S_ISREG(status.st_mode)) return;
  seekable_ = true;
  start_ = std::max<std::int64_t>(lseek(descriptor_, 0, SEEK_CUR), 0);
  size_ = std::max<std::int64_t>(status.st_size - start_, 0);
}

std::string_view ByteInput::peek(std::size_t count) {
  std::size_t filled = head_.size();
  head_.resize(std::max(filled, count));
  while (filled < count) {
    const std::size_t got = read_at(filled, std::span(head_).subspan(filled));
    if (got == 0) break;
    filled += got;
  }
  head_.resize(filled);
  return head().substr(0, count);
}

void ByteInput::drop_front(std::size_t count) {
  while (count > 0) {
    const std::size_t dropped = peek(std::min(count, block_bytes)).size();
    if (dropped == 0) break;
    head_.erase(0, dropped);
    count -= dropped;
    start_ += dropped;
    if (size_) *size_ -= dropped;
  }
}

void ByteInput::make_seekable() {
  if (seekable_) return;
  spool_.descriptor = open_scratch_file().release();
  if (spool_.descriptor < 0) fail_with_errno("cannot make a temporary copy", ErrorCode::internal);
  std::string block(block_bytes, '\0');
  while (const std::size_t got = read(block)) {
    if (position_ > max_spool_bytes) {
      throw Error(ErrorCode::invalid_input, "this format can be read from a pipe only up to " +
                                                std::to_string(max_spool_bytes >> 30) +
                                                " GiB; give it as a file");
    }
    write_all(spool_.descriptor, {block.data(), got});
  }
  descriptor_ = spool_.descriptor;
  seekable_ = true;
  start_ = position_ = 0;
}

std::size_t ByteInput::read(std::span<char> bytes) {
  const std::size_t got = position_ < std::ssize(head_)
                              ? head_.copy(bytes.data(), bytes.size(), position_)
                              : read_at(position_, bytes);
  position_ += got;
  return got;
}

std::string ByteInput::tail() {
  if (!seekable_) return pipe_tail_;
  const std::int64_t size = size_.value_or(0);
  std::string bytes(std::min<std::size_t>(size, tail_bytes), 0);
  bytes.resize(read_at(size - std::ssize(bytes), bytes));
  return bytes;
}

std::size_t ByteInput::read_at(std::int64_t position, std::span<char> bytes) {
  // A named pipe or a terminal may give more after its end, which would be another input's.
  if (!seekable_ && size_) return 0;
  ssize_t got = -1;
  while ((got = seekable_ ? pread(descriptor_, bytes.data(), bytes.size(), start_ + position)
                          : ::read(descriptor_, bytes.data(), bytes.size())) < 0) {
    if (errno == EAGAIN) {
      pollfd readable{.fd = descriptor_, .events = POLLIN};
      poll(&readable, 1, -1);
    } else if (errno != EINTR) {
      fail_with_errno("cannot be read");
    }
  }
  if (!seekable_) {
    if (got == 0) size_ = position;
    pipe_tail_.append(bytes.data(), got);
    if (pipe_tail_.size() > 2 * tail_bytes) pipe_tail_.erase(0, tail_bytes);
  }
  return got;
}

}  // namespace troupe::audio
