#pragma once

#include "speech/asr/family.hpp"

// From the name of a model to its folder and its family. Failures throw an `Error` that says what
// was expected. troupe/models.hpp describes the functions that it has too.
namespace troupe::speech {

std::string full_model_name(AsrFamilies families, const std::string& model);

std::vector<std::string> short_model_names(AsrFamilies families);

bool names_folder(AsrFamilies families, const std::string& model);

/// What callers see of a model: its hub name, or the last part of its folder's path.
std::string public_model_name(AsrFamilies families, const std::string& model);

/// The hub name for a `model` that is no folder: itself, or what it is short for.
std::string repository_of(AsrFamilies families, const std::string& model);

/// A model's config.json, the files that its family asks for, and its weights.
hub::FileList model_files(AsrFamilies families);

std::filesystem::path fetch_model(AsrFamilies families, const std::string& model,
                                  const DownloadObserver& observer = {});

const AsrFamily& family_of(AsrFamilies families, const std::filesystem::path& folder);

}  // namespace troupe::speech
