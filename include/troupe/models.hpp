#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace troupe {

/// Parakeet, and whisper-small for what Parakeet cannot do.
inline constexpr const char* default_model = "auto";
inline constexpr const char* default_voice = "en_US-ljspeech-medium";
/// The speech detector that finds the turns of live streams.
inline constexpr const char* default_vad_model = "silero";
/// In place of any of those, for doing without it.
inline constexpr const char* no_model = "none";

struct DownloadProgress {
  std::string model;
  std::string file;
  std::uint64_t bytes_done = 0;
  std::uint64_t bytes_total = 0;  ///< 0 while it is not known.
  /// Usually empty. News for the user, given once, such as why the download has to wait.
  std::string notice;
};

/// Called often during a download, on its thread. Returning false stops it; it can be resumed.
using DownloadObserver = std::function<bool(const DownloadProgress&)>;

/// "openai/whisper-small" for "small"; any other name as it is.
std::string full_model_name(const std::string& model);

std::vector<std::string> short_model_names();

/// Whether `model` means a folder. One that has a short name and no config.json is passed over,
/// since a folder called "base" or "small" is mostly there for something else.
bool names_folder(const std::string& model);

/// The folder that holds a transcription model's files. `model` is a folder, a hub name, or a short
/// name such as "small". Files that the Hugging Face cache lacks are downloaded into it; a cached
/// model needs no network. "auto" fetches both of its models, and gives Parakeet's. Throws `Error`.
std::filesystem::path fetch_model(const std::string& model, const DownloadObserver& observer = {});

/// Whether `name` has the form of a voice's, or is the path of one.
bool names_voice(const std::string& name);

/// The weights of a voice's network; for a Piper voice, the .onnx file that its settings lie
/// beside. `voice` is a file, a folder with one voice, or a name, which is fetched as a model is.
std::filesystem::path fetch_voice(const std::string& voice, const DownloadObserver& observer = {});

/// The file of a speech detector. `model` is such a file, a folder or a hub name that has one, or
/// `default_vad_model`. It is fetched as a model is.
std::filesystem::path fetch_vad_model(const std::string& model,
                                      const DownloadObserver& observer = {});

/// The names of the voices that `fetch_voice` has without the network, sorted.
std::vector<std::string> cached_voices();

}  // namespace troupe
