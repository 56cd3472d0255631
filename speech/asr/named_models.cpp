#include "speech/asr/named_models.hpp"

#include <algorithm>

#include "base/ascii.hpp"
#include "hub/files/json_settings.hpp"
#include "hub/files/safetensors.hpp"
#include "speech/asr/model_files.hpp"

namespace troupe::speech {
namespace {

namespace fs = std::filesystem;

/// Null unless its config.json names a family's type.
const AsrFamily* family_named_in(AsrFamilies families, const fs::path& snapshot) try {
  const bool names_type = !hub::JsonSettings(snapshot / "config.json").text("model_type").empty();
  return names_type ? &family_of(families, snapshot) : nullptr;
} catch (const Error&) {
  return nullptr;
}

bool holds_only_settings(const fs::path& snapshot) {
  std::error_code unreadable;
  return std::ranges::all_of(fs::directory_iterator(snapshot, unreadable), [](const auto& entry) {
    return entry.path().extension() == ".json" || entry.path().extension() == ".txt";
  });
}

bool has_our_weights(const fs::path& snapshot) {
  return hub::file_exists(snapshot / hub::weights_file_name) ||
         hub::file_exists(snapshot / hub::shard_index_file_name);
}

/// A repository may offer its weights in several formats, each for other programs.
bool has_only_other_weights(const hub::RepositoryCache& repository) {
  const auto snapshots = repository.snapshots();
  return std::ranges::none_of(snapshots, has_our_weights) &&
         !std::ranges::all_of(snapshots, holds_only_settings);
}

/// Conversions keep the model's type, so the weights must be in our format too, or be on their way.
const AsrFamily* family_in_cache(AsrFamilies families, const hub::RepositoryCache& repository) {
  for (const fs::path& snapshot : repository.snapshots()) {
    if (!has_our_weights(snapshot) &&
        !(repository.has_unfinished_download() && holds_only_settings(snapshot)))
      continue;
    if (const AsrFamily* family = family_named_in(families, snapshot)) return family;
  }
  return nullptr;
}

bool has_all_files(AsrFamilies families, const hub::RepositoryCache& repository) try {
  const auto commit = repository.main_commit();
  if (!commit) return false;
  hub::Snapshot snapshot(repository, *commit, nullptr);
  return !model_files(families).fetch(snapshot);
} catch (const Error&) {
  return false;
}

std::vector<std::string> languages_told_by(const std::string& repository, const AsrFamily& family) {
  if (family.languages_by_name == nullptr) return {};
  return family.languages_by_name(base::lower_case(repository));
}

}  // namespace

std::vector<NamedModel> named_models_of(AsrFamilies families) {
  const fs::path cache = hub::hub_settings_from_environment().cache;
  std::vector<NamedModel> models;
  // A model's names are kept from the shortest to the longest, which is its repository's.
  const auto find = [&](const std::string& repository) {
    return std::ranges::find(models, repository, [](const auto& one) { return one.names.back(); });
  };
  const auto add = [&](const std::string& repository, const AsrFamily& family) {
    return models.insert(models.end(), {.names = {repository},
                                        .languages = languages_told_by(repository, family),
                                        .parts = {{repository}},
                                        .is_ready = has_all_files(families, {cache, repository})});
  };
  for (const AsrFamily& family : families) {
    for (const ShortName& entry : family.short_names) {
      auto model = find(std::string(entry.repository));
      if (model == models.end()) model = add(std::string(entry.repository), family);
      if (has_only_other_weights({cache, model->names.back()})) model->parts.clear();
      if (model->languages.empty()) model->languages = {"multilingual"};
      model->names.emplace(model->names.end() - 1, entry.name);
      std::ranges::sort(model->names, {}, &std::string::size);
    }
  }
  for (const std::string& repository : hub::cached_repositories(cache)) {
    if (find(repository) != models.end()) continue;
    if (const AsrFamily* family = family_in_cache(families, {cache, repository}))
      add(repository, *family)->is_offered = false;
  }
  return models;
}

}  // namespace troupe::speech
