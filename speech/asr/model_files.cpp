#include "speech/asr/model_files.hpp"

#include <algorithm>

#include "base/printable.hpp"
#include "hub/files/json_settings.hpp"
#include "hub/files/safetensors.hpp"

namespace troupe::speech {
namespace {

constexpr const char* config_file_name = "config.json";

std::string model_type_of(const std::filesystem::path& folder) {
  return hub::JsonSettings(folder / config_file_name).text("model_type");
}

std::optional<std::string> fetch_weights(hub::Snapshot& snapshot) {
  if (snapshot.fetch(hub::weights_file_name)) return std::nullopt;
  if (!snapshot.fetch(hub::shard_index_file_name)) {
    return std::string(hub::weights_file_name) +
           " (PyTorch pickles and CTranslate2 files are not read)";
  }
  const auto index = snapshot.folder() / hub::shard_index_file_name;
  for (const auto& [shard, tensors] : hub::read_shard_index(index))
    if (!snapshot.fetch(shard)) return shard;
  return std::nullopt;
}

}  // namespace

std::string full_model_name(AsrFamilies families, const std::string& model) {
  for (const AsrFamily& family : families) {
    for (const auto& [name, repository] : family.short_names)
      if (model == name) return std::string(repository);
  }
  return model;
}

std::vector<std::string> short_model_names(AsrFamilies families) {
  std::vector<std::string> names;
  for (const AsrFamily& family : families) {
    for (const ShortName& entry : family.short_names) names.emplace_back(entry.name);
  }
  return names;
}

bool names_folder(AsrFamilies families, const std::string& model) {
  const std::filesystem::path path = model;
  std::error_code not_a_folder;
  return model != default_model && std::filesystem::is_directory(path, not_a_folder) &&
         (full_model_name(families, model) == model || hub::file_exists(path / config_file_name));
}

std::string public_model_name(AsrFamilies families, const std::string& model) {
  if (!names_folder(families, model)) return full_model_name(families, model);
  const auto folder = std::filesystem::absolute(model).lexically_normal();
  return (folder.has_filename() ? folder : folder.parent_path()).filename();
}

std::string repository_of(AsrFamilies families, const std::string& model) {
  if (std::string full = full_model_name(families, model); full != model) return full;
  if (hub::file_exists(model))
    throw hub::file_error(model, "a file, but a model is the folder that holds its config.json");
  if (hub::is_repository_name(model)) return model;
  if (model.find('/') != std::string::npos) throw hub::file_error(model, "no such folder");

  std::string message =
      "unknown model \"" + model +
      "\"; give a folder, a hub name such as openai/whisper-small, or one of: " + default_model;
  for (const std::string& name : short_model_names(families)) message.append(" ").append(name);
  throw Error(ErrorCode::model_unavailable, message);
}

hub::FileList model_files(AsrFamilies families) {
  const auto fetch = [families](hub::Snapshot& snapshot) -> std::optional<std::string> {
    if (!snapshot.fetch(config_file_name)) return config_file_name;
    // The family is found first, which spares the user gigabytes that could not be loaded.
    const auto folder = snapshot.folder();
    const auto missing = family_of(families, folder).fetch_files(snapshot, model_type_of(folder));
    return missing ? missing : fetch_weights(snapshot);
  };
  return {config_file_name, fetch};
}

std::filesystem::path fetch_model(AsrFamilies families, const std::string& model,
                                  const DownloadObserver& observer) {
  if (names_folder(families, model)) return model;
  return hub::fetch_snapshot(repository_of(families, model), model_files(families),
                             hub::hub_settings_from_environment(), observer);
}

const AsrFamily& family_of(AsrFamilies families, const std::filesystem::path& folder) {
  const std::string type = model_type_of(folder);
  if (type.empty()) return families.front();
  std::string known;
  for (const AsrFamily& family : families) {
    for (const std::string_view own : family.model_types) {
      if (own == type) return family;
      known.append(" ").append(own);
    }
  }
  const std::string quoted = "\"" + base::printable(type) + "\"";
  throw hub::file_error(folder / config_file_name,
                        "its model_type is " + quoted + ", and not one of:" + known);
}

}  // namespace troupe::speech
