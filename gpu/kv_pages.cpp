#include "gpu/kv_pages.hpp"

#include <algorithm>
#include <stdexcept>

namespace troupe::gpu {

KvPages::KvPages(Pool& pool, int pages, std::size_t page_bytes)
    : pages_(pages), page_bytes_(page_bytes), addresses_(pool.allocate(pages * sizeof(void*))) {}

std::byte* const* KvPages::addresses_up_to(int end_page, Pool& pool, Stream& stream) {
  if (end_page > pages_) throw std::logic_error("a page is beyond its KV cache");
  auto* table = static_cast<std::byte**>(addresses_.get());
  const int step = pool.is_on() ? std::max(1, static_cast<int>(growth_bytes / page_bytes_)) : 1;
  while (pages_with_memory_ < end_page) {
    const int wanted = pool.is_on() ? divide_up(end_page - pages_with_memory_, step) * step : 1;
    std::vector<std::byte*> added(std::min(wanted, pages_ - pages_with_memory_));
    auto block = pool.allocate_pages(added.size() * page_bytes_);
    for (std::size_t i = 0; i < added.size(); ++i)
      added[i] = static_cast<std::byte*>(block.get()) + i * page_bytes_;
    stream.upload(std::as_bytes(std::span(added)), static_cast<void*>(table + pages_with_memory_));
    blocks_.push_back(std::move(block));
    pages_with_memory_ += static_cast<int>(added.size());
  }
  return table;
}

}  // namespace troupe::gpu
