#pragma once

#include <memory>
#include <vector>

#include "gpu/pool.hpp"
#include "gpu/stream.hpp"

namespace troupe::gpu {

/// The memory of a KV cache, which grows as higher pages come into use and never shrinks. Its pages
/// lie in several allocations, so kernels find them by a table of addresses.
class KvPages {
 public:
  /// It grows by about this much at a time, or by one page if that is more.
  static constexpr std::size_t growth_bytes = std::size_t{32} << 20;

  KvPages(Pool& pool, int pages, std::size_t page_bytes);

  /// The table, on the card, in which the pages below `end_page` are valid.
  std::byte* const* addresses_up_to(int end_page, Pool& pool, Stream& stream);

 private:
  int pages_;
  std::size_t page_bytes_;
  std::shared_ptr<void> addresses_;
  std::vector<std::shared_ptr<void>> blocks_;
  int pages_with_memory_ = 0;
};

}  // namespace troupe::gpu
