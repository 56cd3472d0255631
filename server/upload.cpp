#include "server/upload.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <thread>
#include <utility>

#include "base/scratch_file.hpp"
#include "config/units.hpp"
#include "server/http/message.hpp"

namespace troupe::server {
namespace {

/// A larger file is closed on a thread of its own, since freeing its blocks can be slow.
constexpr std::size_t most_freed_in_place = std::size_t{64} << 20;

[[noreturn]] void fail_with_errno() {
  throw HttpError(503, "the upload cannot be stored: " + std::generic_category().message(errno),
                  nullptr, "no_room");
}

[[noreturn]] void refuse_for_room(const Allowance& bytes) {
  throw HttpError(
      503,
      "other uploads leave no room in upload_budget (" + config::size_text(bytes.limit()) + ")",
      nullptr, "no_room");
}

}  // namespace

void UploadBudget::require_room(std::size_t more) const {
  if (!bytes->has_room(holder, more)) refuse_for_room(*bytes);
}

void UploadBudget::take(std::size_t more) const {
  if (!bytes->take(holder, more)) refuse_for_room(*bytes);
}

Upload::~Upload() {
  const auto release = [descriptor = descriptor_, budget = budget_, size = size_] {
    if (descriptor >= 0) close(descriptor);
    budget.bytes->give_back(budget.holder, size);
  };
  try {
    size_ > most_freed_in_place ? std::thread(release).detach() : release();
  } catch (const std::system_error&) {
    release();
  }
}

void Upload::append(std::string_view bytes) {
  budget_.take(bytes.size());
  size_ += bytes.size();
  if (size_ <= most_in_memory) return void(start_.append(bytes));
  if (descriptor_ < 0) {
    descriptor_ = open_scratch_file().release();
    if (descriptor_ < 0) fail_with_errno();
    write_out(std::exchange(start_, {}));
  }
  write_out(bytes);
}

int Upload::descriptor() {
  if (descriptor_ < 0) {
    descriptor_ = memfd_create("upload", MFD_CLOEXEC);
    if (descriptor_ < 0) fail_with_errno();
    write_out(std::exchange(start_, {}));
  }
  lseek(descriptor_, 0, SEEK_SET);
  return descriptor_;
}

std::string Upload::bytes() {
  std::string all(size_, '\0');
  if (pread(descriptor(), all.data(), size_, 0) != std::ssize(all)) fail_with_errno();
  return all;
}

void Upload::write_out(std::string_view bytes) const {
  if (write_all(descriptor_, bytes)) fail_with_errno();
}

}  // namespace troupe::server
