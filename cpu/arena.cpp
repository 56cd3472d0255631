#include "cpu/arena.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <new>

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#endif

namespace troupe::cpu {
namespace {

constexpr std::size_t cache_line = 64;
constexpr std::size_t region_bytes = std::size_t{128} << 20;  // Address space, until it is used.

std::span<std::byte> map_region(std::size_t size) {
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  madvise(memory, size, MADV_HUGEPAGE);
  ASAN_POISON_MEMORY_REGION(memory, size);
  return {static_cast<std::byte*>(memory), size};
}

}  // namespace

Arena::~Arena() {
  for (const Region& region : regions_) {
    ASAN_UNPOISON_MEMORY_REGION(region.memory.data(), region.memory.size());
    munmap(region.memory.data(), region.memory.size());
  }
}

std::shared_ptr<void> Arena::allocate(std::size_t bytes) {
  const Block block = take((bytes / cache_line + 1) * cache_line);
  ASAN_UNPOISON_MEMORY_REGION(block.address, bytes);
  return {block.address, [arena = shared_from_this(), block](void*) { arena->give_back(block); }};
}

Arena::Block Arena::take(std::size_t size) {
  const std::scoped_lock lock(mutex_);
  for (std::size_t index = 0;; ++index) {
    if (index == regions_.size()) {
      const auto memory = map_region(std::max(size, region_bytes));
      regions_.push_back({memory, {{0, memory.size()}}});
    }
    auto& [memory, gaps] = regions_[index];
    const auto gap = std::ranges::find_if(gaps, [&](auto entry) { return entry.second >= size; });
    if (gap == gaps.end()) continue;
    const auto [offset, room] = *gap;
    if (room > size) gaps.emplace(offset + size, room - size);
    gaps.erase(gap);
    return {index, offset, size, &memory[offset]};
  }
}

void Arena::give_back(const Block& block) {
  ASAN_POISON_MEMORY_REGION(block.address, block.size);
  const std::scoped_lock lock(mutex_);
  auto& gaps = regions_[block.region].gaps;
  const auto merge_with_next = [&](auto gap) {
    const auto next = std::next(gap);
    if (next == gaps.end() || gap->first + gap->second != next->first) return;
    gap->second += next->second;
    gaps.erase(next);
  };
  const auto gap = gaps.emplace(block.offset, block.size).first;
  merge_with_next(gap);
  if (gap != gaps.begin()) merge_with_next(std::prev(gap));
}

}  // namespace troupe::cpu
