#pragma once

#include <functional>
#include <vector>

#include "compute/backend.hpp"
#include "hub/asset_cache.hpp"
#include "hub/hub_settings.hpp"

namespace troupe::layers {

/// Keeps a model's matrices in a file, as one backend packs them. A later start maps that file and
/// packs nothing, and processes share its memory. A matrix that is missing from it or damaged is
/// packed anew, so the file never changes a result.
class PackedCache {
 public:
  /// Smaller models are packed in less time than a file is worth.
  static constexpr std::uint64_t least_source_bytes = 16 << 20;

  /// `sources` are the files that the weights come from. They and the backend must outlive it.
  PackedCache(compute::Backend& backend, std::span<const hub::ModelFile> sources,
              hub::AssetCache assets = hub::AssetCache(hub::assets_folder()));

  // As the backend's own. A model must load its matrices in the same order each time.
  compute::Weights load(const compute::WeightSource& source);
  compute::Filter load_filter(const compute::WeightSource& source, int taps);
  /// What `make` works out from `source` alone, with a row for each of its outputs.
  compute::Tensor derive(const compute::WeightSource& source, int columns,
                         const std::function<compute::Tensor()>& make);

  /// Once all is loaded, this writes the file, if it lacked anything.
  void save() const;

 private:
  struct Block {
    std::shared_ptr<void> memory;
    std::size_t bytes = 0;
    std::uint64_t seed = 0;
  };

  Block find_or_pack(const compute::WeightSource& source, int variant,
                     const std::function<Block()>& pack);
  Block stored_block(std::size_t index, std::uint64_t seed) const;
  std::string stamps() const;

  compute::Backend& backend_;
  std::span<const hub::ModelFile> sources_;
  hub::AssetCache assets_;
  std::string stamps_at_start_;
  std::string name_;  // Of the file. Empty if there is to be none.
  hub::Mapping stored_;
  std::vector<Block> blocks_;
  bool has_packed_ = false;
};

}  // namespace troupe::layers
