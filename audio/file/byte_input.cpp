#include "audio/file/byte_input.hpp"

#include <algorithm>

#include "audio/file/signatures.hpp"

namespace troupe::audio {
namespace {

constexpr std::size_t search_bytes = 32'768;
constexpr std::int64_t overlap = max_signature_bytes;

}  // namespace

std::string_view ByteInput::peek(std::size_t count) {
  if (count > head_.size()) head_ += bytes_at(std::ssize(head_), count - head_.size());
  return head().substr(0, count);
}

std::string ByteInput::bytes_at(std::int64_t position, std::size_t count) {
  std::string bytes(count, '\0');
  std::size_t filled = 0;
  while (filled < count) {
    const std::size_t got = read_at(position + filled, std::span(bytes).subspan(filled));
    if (got == 0) break;
    filled += got;
  }
  bytes.resize(filled);
  return bytes;
}

void ByteInput::end_before(NextFile next) {
  own_signature_ = signature_of(peek(max_signature_bytes));
  if (own_signature_.empty() || next.any_kind_from < next.same_kind_from)
    next.same_kind_from = next.any_kind_from;
  next_ = next;
  searched_ = next.same_kind_from;
  size_.reset();
}

void ByteInput::drop_front(std::int64_t count) {
  while (!size_ && searched_ < count + overlap) search_on();
  start_ += std::min(count, size_.value_or(count));
  position_ = 0;
  head_.clear();
  searched_ = NextFile::nowhere;
  size_.reset();
}

std::size_t ByteInput::read(std::span<char> bytes) {
  const std::size_t got = read_at(position_, bytes);
  position_ += got;
  return got;
}

std::optional<std::int64_t> ByteInput::size() {
  while (!size_ && source_.size()) search_on();
  return size_;
}

std::optional<std::int64_t> ByteInput::size_with_rest() const {
  const auto all = source_.size();
  return all ? std::optional(std::max<std::int64_t>(*all - start_, 0)) : std::nullopt;
}

std::string ByteInput::tail() {
  return bytes_at(std::max<std::int64_t>(size().value_or(0) - tail_bytes, 0), tail_bytes);
}

std::size_t ByteInput::read_at(std::int64_t position, std::span<char> bytes) {
  // The last bytes that have come could be the start of a signature, so they are held back, but
  // not while a pipe's writer pauses: live sound must not wait.
  while (!size_ && searched_ <= position + overlap &&
         (searched_ <= position || source_.is_ready(start_ + searched_)))
    search_on();
  const std::int64_t end =
      size_.value_or(searched_ > position + overlap ? searched_ - overlap : searched_);
  if (position >= end) return 0;
  return source_.read_at(start_ + position,
                         bytes.first(std::min<std::size_t>(bytes.size(), end - position)));
}

void ByteInput::search_on() {
  if (const auto rest = size_with_rest(); rest && searched_ >= *rest) {
    size_ = rest;
    return;
  }
  const std::int64_t from = std::max(searched_ - overlap, next_.same_kind_from);
  std::string block(search_bytes, '\0');
  // A read of a pipe waits only for its first byte, so wait for a new byte before searching again.
  if (source_.read_at(start_ + searched_, std::span(block).first(1)) == 0) {
    size_ = std::min(searched_, size_with_rest().value_or(searched_));
    return;
  }
  block.resize(source_.read_at(start_ + from, block));
  searched_ = from + std::ssize(block);

  std::size_t found = find_signature(block, own_signature_);
  const std::size_t own_bytes =
      std::clamp<std::int64_t>(next_.any_kind_from - from, 0, std::ssize(block));
  const std::size_t other = find_any_signature(std::string_view(block).substr(own_bytes));
  if (other != std::string_view::npos) found = std::min(found, own_bytes + other);
  if (found == std::string_view::npos) return;
  size_ = from + found;
  head_.resize(std::min<std::size_t>(head_.size(), *size_));
}

}  // namespace troupe::audio
