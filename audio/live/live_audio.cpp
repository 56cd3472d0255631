#include <deque>
#include <mutex>
#include <utility>
#include <variant>

#include "audio/live/pcm_decoder.hpp"
#include "troupe/error.hpp"
#include "troupe/live.hpp"

namespace troupe {
namespace {

using Then = LiveAudio::Part::Then;
using Bytes = std::vector<std::byte>;
using Entry = std::variant<Bytes, Then, PcmFormat, LiveOptions>;

/// Pushes are joined and split into blocks of this size, which bounds a part.
constexpr std::size_t block_bytes = 16384;
/// An entry that is not sound counts as this many bytes against the capacity.
constexpr std::size_t mark_bytes = 256;

std::size_t size_of(const Entry& entry) {
  if (const auto* bytes = std::get_if<Bytes>(&entry)) return bytes->size();
  const auto* options = std::get_if<LiveOptions>(&entry);
  if (options == nullptr) return mark_bytes;
  std::size_t size = mark_bytes + options->transcription.prompt.size();
  for (const std::string& keyword : options->transcription.keywords)
    size += sizeof(std::string) + keyword.size();
  return size;
}

}  // namespace

struct LiveAudio::Queue {
  Queue(PcmFormat format, std::size_t capacity) : capacity(capacity), decoder(format) {}

  /// `add` is called under the lock, if there is room.
  bool offer(std::size_t bytes, std::function<void()> when_room, const std::function<void()>& add) {
    std::unique_lock lock(mutex);
    if (is_closed) return false;
    if (bytes > 0 && used + bytes > capacity) {
      if (when_room) on_room = std::move(when_room);
      return false;
    }
    used += bytes;
    add();
    const auto own_ring = ring;
    lock.unlock();
    if (own_ring) own_ring();
    return true;
  }

  bool offer(Entry entry, std::function<void()> when_room = {}) {
    return offer(size_of(entry), std::move(when_room),
                 [&] { entries.push_back(std::move(entry)); });
  }

  std::optional<Entry> pop() {
    std::unique_lock lock(mutex);
    if (entries.empty()) return std::nullopt;
    Entry entry = std::move(entries.front());
    entries.pop_front();
    used -= std::min(used, size_of(entry));
    const auto then = used <= capacity / 2 ? std::exchange(on_room, nullptr) : nullptr;
    lock.unlock();
    if (then) then();
    return entry;
  }

  std::mutex mutex;
  std::size_t capacity;
  std::size_t used = 0;
  std::deque<Entry> entries;
  bool is_closed = false;
  std::function<void()> ring;
  std::function<void()> on_room;
  audio::PcmDecoder decoder;  // Only the reader uses it, so it needs no lock.
};

LiveAudio::LiveAudio(PcmFormat format, std::size_t capacity_bytes)
    : queue_(std::make_unique<Queue>(format, capacity_bytes)) {}

LiveAudio::~LiveAudio() = default;

bool LiveAudio::push(std::span<const std::byte> bytes, std::function<void()> on_room) {
  if (bytes.size() > queue_->capacity) {
    throw Error(ErrorCode::invalid_input, std::to_string(bytes.size()) +
                                              " bytes of sound came at once, but a stream holds " +
                                              std::to_string(queue_->capacity));
  }
  return queue_->offer(bytes.size(), std::move(on_room), [&entries = queue_->entries, &bytes] {
    while (!bytes.empty()) {
      auto* block = entries.empty() ? nullptr : std::get_if<Bytes>(&entries.back());
      if (block == nullptr || block->size() == block_bytes)
        block = &entries.emplace_back().emplace<Bytes>();
      const auto part = bytes.first(std::min(bytes.size(), block_bytes - block->size()));
      block->insert(block->end(), part.begin(), part.end());
      bytes = bytes.subspan(part.size());
    }
  });
}

bool LiveAudio::commit(std::function<void()> on_room) {
  return queue_->offer(Then::commit, std::move(on_room));
}

bool LiveAudio::clear(std::function<void()> on_room) {
  return queue_->offer(Then::clear, std::move(on_room));
}

bool LiveAudio::set_options(LiveOptions options) { return queue_->offer(std::move(options)); }

bool LiveAudio::set_format(PcmFormat format) {
  [[maybe_unused]] const audio::PcmDecoder checks_it(format);
  return queue_->offer(format);
}

void LiveAudio::close() {
  std::function<void()> waiting;
  queue_->offer(0, {}, [&queue = *queue_, &waiting] {
    queue.entries.emplace_back(Then::end);
    queue.is_closed = true;
    waiting = std::exchange(queue.on_room, nullptr);
  });
  if (waiting) waiting();
}

bool LiveAudio::is_closed() const {
  const std::scoped_lock lock(queue_->mutex);
  return queue_->is_closed;
}

void LiveAudio::on_input(std::function<void()> ring) {
  const std::scoped_lock lock(queue_->mutex);
  queue_->ring = std::move(ring);
}

std::optional<LiveAudio::Part> LiveAudio::take() {
  std::optional<Entry> entry = queue_->pop();
  if (!entry) return std::nullopt;
  Part part;
  if (const auto* bytes = std::get_if<Bytes>(&*entry)) {
    queue_->decoder.push(*bytes, part.samples);
  } else if (auto* options = std::get_if<LiveOptions>(&*entry)) {
    part.options = std::move(*options);
  } else {
    queue_->decoder.flush(part.samples);
    if (const auto* format = std::get_if<PcmFormat>(&*entry))
      queue_->decoder = audio::PcmDecoder(*format);
    if (const auto* then = std::get_if<Then>(&*entry)) part.then = *then;
    if (part.then == Then::clear) queue_->decoder.drop_unfinished_sample();
  }
  return part;
}

}  // namespace troupe
