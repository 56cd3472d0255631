#include "cli/model_store.hpp"

#include <algorithm>
#include <utility>

#include "hub/asset_cache.hpp"
#include "hub/hub_settings.hpp"
#include "speech/families/named_models.hpp"

namespace troupe::cli {
namespace {

namespace fs = std::filesystem;

std::set<fs::path> packed_from(std::span<const fs::path> sources,
                               std::span<const fs::path> packed_files) {
  std::set<fs::path> found;
  for (const fs::path& source : sources) {
    std::string prefix;
    try {
      prefix = hub::asset_prefix(hub::ModelFile(source));
    } catch (const Error&) {
      continue;  // Nothing can have been packed from a file that cannot be read.
    }
    for (const fs::path& file : packed_files) {
      if (file.filename().native().starts_with(prefix)) found.insert(file);
    }
  }
  return found;
}

}  // namespace

ModelStore::ModelStore()
    : cache_(hub::hub_settings_from_environment().cache),
      packed_folder_(hub::assets_folder()),
      packed_files_(hub::AssetCache(packed_folder_).files()) {
  std::erase_if(packed_files_, [](const fs::path& file) { return file.extension() != ".packed"; });
  for (speech::NamedModel& named : speech::named_models()) {
    StoredModel& model = models_.emplace_back(StoredModel{std::move(named)});
    model.files = hub::cached_files(cache_, model.parts);
    model.packed_files = packed_from(model.files, packed_files_);
  }
}

const StoredModel* ModelStore::find(const std::string& name) const {
  const auto found = std::ranges::find_if(
      models_, [&](const StoredModel& model) { return std::ranges::count(model.names, name) > 0; });
  return found == models_.end() ? nullptr : &*found;
}

std::uint64_t ModelStore::remove(const StoredModel& model) {
  std::uint64_t freed = hub::remove_cached(cache_, model.parts);
  StoredModel& own = models_.at(&model - models_.data());
  own.files.clear();
  for (const fs::path& file : std::exchange(own.packed_files, {})) {
    const auto uses_it = [&](const StoredModel& other) {
      return other.packed_files.contains(file);
    };
    if (std::ranges::none_of(models_, uses_it)) freed += hub::remove_file(file);
  }
  return freed;
}

std::uint64_t ModelStore::remove_packed_files() const {
  std::uint64_t freed = 0;
  for (const fs::path& file : packed_files_) freed += hub::remove_file(file);
  return freed;
}

}  // namespace troupe::cli
