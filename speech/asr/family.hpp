#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hub/snapshot.hpp"
#include "speech/asr/memory_plan.hpp"
#include "troupe/staged_model.hpp"
#include "troupe/whisper.hpp"

namespace troupe::speech {

/// A name that users may type for a repository of the hub.
struct ShortName {
  std::string_view name;
  std::string_view repository;
};

/// What a model is loaded from and onto. The plan's memory has been reserved in the backend.
struct AsrLoading {
  std::filesystem::path folder;
  const Device& device;
  std::unique_ptr<compute::Backend> backend;
  MemoryPlan plan;
  Padding padding = Padding::automatic;
};

/// A row of the table of families that transcribe: all that the adapter needs to know of one. Its
/// functions throw an `Error` that names the file at fault.
struct AsrFamily {
  /// The values of config.json's `model_type` by which its folders are recognised.
  std::vector<std::string_view> model_types;
  std::vector<ShortName> short_names;
  AsrInput input = AsrInput::pieces;
  /// What a model on a GPU takes of the process's own memory, for staging and its tokenizer.
  std::size_t host_bytes_beside_gpu = std::size_t{128} << 20;

  // These two go by a name alone, in lower case, before any file is read. Either may be null.
  /// The languages that the name limits a model to. Empty if it is no name of this family's.
  std::vector<std::string> (*languages_by_name)(std::string_view name) = nullptr;
  /// The short name for what another program calls one of its models; any other name as it is.
  std::string (*own_name)(std::string name) = nullptr;

  /// Fetches what it reads besides config.json and the weights. Returns what is missing, if any.
  std::optional<std::string> (*fetch_files)(hub::Snapshot&, std::string_view model_type) = nullptr;
  /// Opens and checks every file that `load` reads. Those files make the model's fingerprint.
  void (*open_files)(const std::filesystem::path& folder) = nullptr;
  /// Reads no weights, so that a model that cannot fit is refused at once.
  MemoryNeeds (*memory_needs)(const std::filesystem::path& folder, const compute::Backend&,
                              const Device&) = nullptr;
  /// Whether it pads its pieces, so that a recording is quickest in the longest. May be null.
  bool (*wants_long_pieces)(const std::filesystem::path& folder, Padding) = nullptr;
  /// The model's segments are `PieceTask`s, and `StreamTask`s too if its input is streams. It
  /// refuses the options that it cannot follow, which may depend on its files.
  std::shared_ptr<StagedModel> (*load)(AsrLoading) = nullptr;
};

/// The first also takes a folder whose config.json names no type.
using AsrFamilies = std::span<const AsrFamily>;

}  // namespace troupe::speech
