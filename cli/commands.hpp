#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "cli/console.hpp"
#include "troupe/config_file.hpp"
#include "troupe/diarization.hpp"
#include "troupe/synthesis.hpp"
#include "troupe/transcript_formats.hpp"

namespace troupe::cli {

enum class ExitStatus { success = 0, failure = 1, usage = 2, interrupted = 130 };

/// Ends the program with `ExitStatus::usage`. It is thrown before any work is done.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// For a library call whose wrong input can only be the user's settings.
template <class Call>
auto as_usage(Call call) {
  try {
    return call();
  } catch (const Error& error) {
    if (error.code() == ErrorCode::invalid_input) throw UsageError(error.what());
    throw;
  }
}

/// What every command that runs a model has.
struct ModelCommand {
  Config config;
  bool names_model = false;  ///< By its flag or variable.
  bool asks_for_auto_device = false;

  std::string voice() const { return config.voice.empty() ? default_voice : config.voice; }
};

struct ServeCommand : ModelCommand {};
struct NodeCommand : ModelCommand {};

struct CertificateCommand {
  std::vector<std::string> names;
  std::string folder = ".";
  int days = 3650;
};

enum class Format { text, json, srt, vtt, rttm };

inline bool is_subtitles(Format format) { return format == Format::srt || format == Format::vtt; }

inline const std::map<Format, std::string> extensions{{Format::text, ".txt"},
                                                      {Format::json, ".json"},
                                                      {Format::srt, ".srt"},
                                                      {Format::vtt, ".vtt"},
                                                      {Format::rttm, ".rttm"}};

struct TranscribeCommand : ModelCommand {
  std::vector<std::string> inputs;
  TranscriptionOptions options;
  std::vector<std::string> keyword_files;  ///< Their terms are among the options' keywords.
  std::set<Format> formats;                ///< At least one.
  bool words = false;
  CueLimits cue_limits;
  std::optional<std::filesystem::path> output_dir;
  std::optional<std::filesystem::path> output_file;  ///< Never together with `output_dir`.
  bool overwrite = false;
  bool stats = false;
  std::string trace_file;
  bool splits_channels = false;
  std::optional<SpeakerCount> speakers;  ///< Set if they are to be told apart.
  std::string script_file;               ///< Empty unless the command is `align`.
  std::optional<std::string> script;     ///< Its text.
  bool live = false;
  bool one_turn = false;
  int pcm_rate = 0;  ///< For live sound with no header.

  bool asks_for_text() const { return script || formats != std::set{Format::rttm}; }
};

struct SpeakCommand : ModelCommand {
  std::vector<std::string> words;  ///< Or only "-", for standard input.
  std::string file;                ///< With the text, in place of those.
  std::string words_file;          ///< For their times; empty for none.
  SynthesisOptions options;
  bool names_format = false;
  std::string output = "-";
  bool stats = false;
};

struct PullCommand {
  std::vector<std::string> models{default_model};
  std::string vad_model = default_vad_model;  ///< It comes with any model that transcribes.
};

struct ListModelsCommand {};

struct RemoveModelsCommand {
  std::vector<std::string> names;
};

struct TokenTableCommand {
  std::string tokenizer;
  std::string output;
  std::optional<int> vocabulary_size;
};

struct DevicesCommand {};

ExitStatus run(const TranscribeCommand& command, Console& console);
ExitStatus run_live(const TranscribeCommand& command, Console& console);
ExitStatus run(const TokenTableCommand& command, Console& console);
ExitStatus run(const SpeakCommand& command, Console& console);
ExitStatus run(const ServeCommand& command, Console& console);
ExitStatus run(const NodeCommand& command, Console& console);
ExitStatus run(const CertificateCommand& command, Console& console);
ExitStatus run(const PullCommand& command, Console& console);
ExitStatus run(const ListModelsCommand& command, Console& console);
ExitStatus run(const RemoveModelsCommand& command, Console& console);
ExitStatus run(const DevicesCommand& command, Console& console);

}  // namespace troupe::cli
