#include "speech/families/pocket/model_files.hpp"

#include <algorithm>

#include "base/ascii.hpp"
#include "base/printable.hpp"
#include "hub/files/model_file.hpp"
#include "hub/pinned_file.hpp"
#include "speech/families/pocket/published.hpp"
#include "text/pattern.hpp"
#include "text/utf8.hpp"

namespace troupe::speech {
namespace {

namespace fs = std::filesystem;

constexpr const char* voice_ending = ".safetensors";

bool is_yaml(const fs::path& path) {
  const std::string ending = base::lower_case(path.extension().native());
  return ending == ".yaml" || ending == ".yml";
}

/// Nothing for a path.
std::optional<hub::FileOfCommit> on_hub(const std::string& place) {
  // No part of the file's name starts with a dot, so it cannot lead out of the cache.
  static const text::Pattern form(
      R"(^hf://([\w-]+/\w[\w.-]*)/((?:\w[\w.-]*/)*\w[\w.-]*)@([0-9a-f]{40})$)");
  if (place.find("://") == std::string::npos) return std::nullopt;
  const std::string valid = text::valid_utf8(place);
  const auto parts = form.find(valid);
  if (parts.empty())
    throw hub::file_error(
        place, "this must be a path, or hf://OWNER/NAME/FILE@COMMIT with the commit in full");
  return hub::FileOfCommit{std::string(parts[1]), std::string(parts[3]), std::string(parts[2])};
}

void fetch_place(const std::string& place, const DownloadObserver& observer,
                 const hub::HubSettings& settings = hub::hub_settings_from_environment()) {
  if (const auto file = on_hub(place)) hub::fetch_file_of_commit(*file, settings, observer);
}

const std::string& any_weights_of(const PocketConfig& config) {
  return config.weights.empty() ? config.weights_without_cloning : config.weights;
}

/// The makers' package also tells a model's language from its name.
const PublishedPocket& kin_of(const fs::path& config) {
  const auto all = published_pockets();
  const auto found = std::ranges::find_if(all, [&](const PublishedPocket& each) {
    return config.filename().string().find(each.folder) != std::string::npos;
  });
  return found != all.end() ? *found : all.front();
}

}  // namespace

bool PocketFiles::names_model(const std::string& name) {
  return is_yaml(name) || std::ranges::count(published_pockets(), name, &PublishedPocket::name) > 0;
}

PocketFiles::PocketFiles(const std::string& model) : has_config_file_(is_yaml(model)) {
  const auto all = published_pockets();
  const auto named = std::ranges::find(all, model, &PublishedPocket::name);
  const fs::path path = model;
  const fs::path telling = has_config_file_ ? path : path.parent_path();
  const PublishedPocket& kin = named != all.end() ? *named : kin_of(telling);
  config_ = has_config_file_ ? parse_pocket_config(hub::read_text_file(path), path) : kin.config();
  language_ = kin.language;
  find_voices();
  const auto usual = std::ranges::find(voices_, kin.usual_voice);
  if (usual != voices_.end()) std::rotate(voices_.begin(), usual, usual + 1);
}

void PocketFiles::find_voices() {
  if (const auto weights = on_hub(any_weights_of(config_))) {
    if (weights->repository != gated_pocket_repository &&
        weights->repository != open_pocket_repository)
      return;
    voice_folder_ = fs::path(weights->name).parent_path() / "embeddings";
    voices_.assign(published_pocket_voices().begin(), published_pocket_voices().end());
    return;
  }
  voice_folder_ = fs::path(any_weights_of(config_)).parent_path() / "embeddings";
  std::error_code error;
  for (fs::directory_iterator entry(path_of(voice_folder_), error);
       !error && entry != fs::directory_iterator(); entry.increment(error)) {
    const std::string name = entry->path().stem();
    if (entry->path().extension() == voice_ending && !name.starts_with('.'))
      voices_.push_back(name);
  }
  std::ranges::sort(voices_);
}

std::string PocketFiles::repository() const {
  const auto weights = on_hub(any_weights_of(config_));
  return weights ? weights->repository : "";
}

fs::path PocketFiles::path_of(const std::string& place) const {
  const auto file = on_hub(place);
  return file ? file->path_in(hub::hub_settings_from_environment())
              : config_.file.parent_path() / place;
}

PocketFiles::Weights PocketFiles::weights() const {
  const bool can_clone = config_.weights_without_cloning.empty() ||
                         (!config_.weights.empty() && hub::file_exists(path_of(config_.weights)));
  return {path_of(can_clone ? config_.weights : config_.weights_without_cloning), can_clone};
}

/// The weights that can clone are only for those who have accepted the makers' terms. So they are
/// asked for only with a token, and a refusal leaves the others.
void PocketFiles::fetch_weights(const DownloadObserver& observer) const {
  if (weights().can_clone) return fetch_place(config_.weights, observer);
  hub::HubSettings settings = hub::hub_settings_from_environment();
  if (!config_.weights.empty() && !settings.token.empty()) {
    if (hub::file_exists(weights().file)) {  // A cached model must not wait long for the network.
      settings.max_attempts = 1;
      settings.rate_limit_timeout = {};
    }
    try {
      fetch_place(config_.weights, observer, settings);
    } catch (const Error& error) {
      if (error.code() == ErrorCode::stopped) throw;
    }
  }
  if (!weights().can_clone) fetch_place(config_.weights_without_cloning, observer);
}

fs::path PocketFiles::fetch(const DownloadObserver& observer) const {
  fetch_place(config_.tokenizer, observer);
  fetch_weights(observer);
  return has_config_file_ ? config_.file : weights().file;
}

std::string PocketFiles::place_of_voice(const std::string& name) const {
  const std::string file = voice_folder_ / (name + voice_ending);
  return repository().empty() ? file
                              : hub_place(open_pocket_repository, file, pocket_voices_commit);
}

fs::path PocketFiles::fetch_voice(const std::string& name, const DownloadObserver& observer) const {
  if (std::ranges::count(voices_, name) == 0) {
    std::string choices;
    for (const std::string& voice : voices_) choices += (choices.empty() ? "" : ", ") + voice;
    throw Error(ErrorCode::invalid_input,
                voices_.empty() ? "this model has no stored voices; give it a recording to clone"
                                : "there is no stored voice \"" + base::printable(name) +
                                      "\"; the choices are " + choices);
  }
  fetch_place(place_of_voice(name), observer);
  return path_of(place_of_voice(name));
}

bool PocketFiles::is_cached(const std::string& voice) const {
  return hub::file_exists(path_of(place_of_voice(voice))) && hub::file_exists(tokenizer()) &&
         hub::file_exists(weights().file);
}

}  // namespace troupe::speech
