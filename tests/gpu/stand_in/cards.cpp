#include "tests/gpu/stand_in/cards.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <span>
#include <utility>

namespace troupe::stand_in {
namespace {

/// So much of a new block is filled with what is not a number in any format. More would be slow.
constexpr std::size_t spoiled_bytes = std::size_t{16} << 20;
/// In bytes. No kernel reads more at once, so no block needs a wider alignment.
constexpr std::size_t widest_access = 16;

std::size_t page_size() { return sysconf(_SC_PAGESIZE); }

std::size_t rounded_up(std::size_t bytes, std::size_t unit) {
  return (bytes + unit - 1) / unit * unit;
}

/// The whole pages of the host's memory that hold a block.
std::span<std::byte> pages_of(const std::byte* start, std::size_t bytes) {
  const std::size_t before = reinterpret_cast<std::uintptr_t>(start) % page_size();
  return {const_cast<std::byte*>(start) - before, rounded_up(before + bytes, page_size())};
}

void protect(const std::byte* start, std::size_t bytes, int access) {
  const auto pages = pages_of(start, bytes);
  require(mprotect(pages.data(), pages.size(), access) == 0, "mprotect failed");
}

void protect(const Blocks& blocks, int access) {
  for (const auto& [start, bytes] : blocks) protect(start, bytes, access);
}

}  // namespace

void misuse(const char* what) {
  std::fprintf(stderr, "The CUDA stand-in was misused: %s\n", what);
  std::abort();
}

bool Blocks::hold(const void* start, std::size_t bytes) const {
  const auto* first = static_cast<const std::byte*>(start);
  auto block = upper_bound(first);
  if (block == begin()) return false;
  --block;
  return first + bytes <= block->first + block->second;
}

std::size_t Card::used_bytes() const {
  std::size_t used = 0;
  for (const auto& [start, bytes] : memory) used += bytes;
  return used;
}

// A block ends at a page that can never be used, so a kernel that overruns it ends the process.
void* Card::allocate(std::size_t bytes) {
  const std::size_t usable = rounded_up(bytes, page_size());
  void* pages = mmap(nullptr, usable + page_size(), PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  require(pages != MAP_FAILED, "the host has no memory for the card");
  std::byte* block = static_cast<std::byte*>(pages) + usable - rounded_up(bytes, widest_access);
  protect(block, bytes, PROT_READ | PROT_WRITE);
  std::memset(block, 0xFF, std::min(bytes, spoiled_bytes));
  protect(block, bytes, PROT_NONE);
  memory[block] = bytes;
  ++counts.allocations;
  return block;
}

void Card::release(void* block) {
  const auto found = memory.find(static_cast<std::byte*>(block));
  require(found != memory.end(), "memory was freed that the current card did not give");
  const auto pages = pages_of(found->first, found->second);
  munmap(pages.data(), pages.size() + page_size());
  memory.erase(found);
}

void Card::enqueue(cudaStream_t stream, std::function<void()> work) const {
  require(streams.contains(stream), "work was queued on no stream of the current card");
  stream->queued.push_back(std::move(work));
  if (!defers_work) run_queued(stream);
}

void Card::run_queued(cudaStream_t stream) const {
  protect(memory, PROT_READ | PROT_WRITE);
  for (const auto& work : std::exchange(stream->queued, {})) {
    if (!poisoned) work();
  }
  protect(memory, PROT_NONE);
}

Machine& machine() {
  static Machine only;
  return only;
}

int& current_card() {
  thread_local int card = 0;
  return card;
}

cudaError_t call(const std::function<cudaError_t(Card&)>& body) {
  Machine& all = machine();
  const std::scoped_lock lock(all.mutex);
  if (std::cmp_greater_equal(current_card(), all.cards.size())) return cudaErrorNoDevice;
  if (counts_down(all.calls_until_failure)) {
    all.has_failed_a_call = true;
    return cudaErrorInvalidValue;
  }
  Card& card = all.cards[current_card()];
  const cudaError_t status = card.poisoned ? cudaErrorIllegalAddress : body(card);
  return card.poisoned ? cudaErrorIllegalAddress : status;
}

void set_up_machine(const std::vector<CardSetup>& cards, int driver_version) {
  Machine& all = machine();
  const std::scoped_lock lock(all.mutex);
  for (const Card& card : all.cards) {
    require(card.memory.empty() && card.streams.empty(), "a card's memory or stream was leaked");
  }
  require(all.pinned.empty(), "pinned memory was leaked");
  all.cards.clear();
  for (const CardSetup& setup : cards) all.cards.push_back({setup});
  all.driver_version = driver_version;
  current_card() = 0;
}

Counts counts_of(int card) {
  const std::scoped_lock lock(machine().mutex);
  return machine().cards.at(card).counts;
}

std::size_t used_bytes(int card) {
  const std::scoped_lock lock(machine().mutex);
  return machine().cards.at(card).used_bytes();
}

void poison_after(int card, int kernels) {
  const std::scoped_lock lock(machine().mutex);
  machine().cards.at(card).kernels_until_poison = kernels;
}

bool fail_a_call_after(int calls) {
  const std::scoped_lock lock(machine().mutex);
  machine().calls_until_failure = calls;
  return std::exchange(machine().has_failed_a_call, false);
}

}  // namespace troupe::stand_in
