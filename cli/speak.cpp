#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/ascii.hpp"
#include "base/descriptor.hpp"
#include "base/json.hpp"
#include "cli/columns.hpp"
#include "cli/speech_runtime.hpp"
#include "cli/text_input.hpp"
#include "speech/tts/word_json.hpp"

namespace troupe::cli {
namespace {

using Clock = std::chrono::steady_clock;

SoundFormat format_of(const SpeakCommand& command) {
  const std::string ending =
      base::lower_case(std::filesystem::path(command.output).extension().native());
  if (command.names_format || ending.empty()) return command.options.format;
  if (ending == ".ogg") return SoundFormat::opus;
  if (ending == ".raw") return SoundFormat::pcm;
  const auto* found = std::ranges::find(sound_format_names, ending.substr(1));
  if (found == sound_format_names.end()) {
    const std::vector<std::string> names(sound_format_names.begin(), sound_format_names.end());
    throw UsageError("no format has the ending " + ending + "; end the name in ." +
                     joined(names, ", .") + ", or name one of those with --format");
  }
  return static_cast<SoundFormat>(found - sound_format_names.begin());
}

/// A mistyped name counts too, since nobody wants to hear "chapter dot M D" alone.
bool names_file(const std::string& word) {
  std::error_code no_such_file;
  const auto ending = std::filesystem::path(word).extension();
  return std::filesystem::is_regular_file(word, no_such_file) ||
         (word.find_first_of(" \n") == std::string::npos && (ending == ".md" || ending == ".txt"));
}

std::string text_of(const SpeakCommand& command) {
  if (command.words.empty() == command.file.empty())
    throw UsageError("give either a text, or a file with --file (see --help)");
  if (!command.file.empty()) return read_text(command.file);
  if (command.words == std::vector<std::string>{"-"}) return read_text("-");
  if (std::ranges::all_of(command.words, names_file)) {
    throw UsageError("to speak what a file holds, write --file " + command.words.front() +
                     "; to speak its name, send that on standard input");
  }
  std::string text;
  for (const std::string& word : command.words) text.append(text.empty() ? "" : " ").append(word);
  return text;
}

void require_separate_files(const SpeakCommand& command) {
  const auto are_one = [](const std::string& written, const std::string& other) {
    std::error_code no_such_file;
    return written != "-" && std::filesystem::is_regular_file(written, no_such_file) &&
           std::filesystem::equivalent(written, other, no_such_file);
  };
  if (command.output == command.words_file || are_one(command.output, command.words_file))
    throw UsageError("-o and --words cannot both be " + command.output);
  for (const std::string& written : {command.output, command.words_file}) {
    if (are_one(written, command.file) || are_one(written, command.config.lexicon))
      throw UsageError(written + " is an input, and would be overwritten");
  }
}

/// A file is opened only with the first sound, so an earlier failure leaves it as it was.
class Output {
 public:
  explicit Output(std::string name) : name_(std::move(name)) {}

  void write(std::string_view bytes) {
    if (!file_.is_open()) {
      constexpr int flags = O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC;
      file_ = Descriptor(name_ == "-" ? dup(STDOUT_FILENO) : open(name_.c_str(), flags, 0666));
      require(file_.is_open());
      start_ = (fcntl(file_.get(), F_GETFL) & O_APPEND) != 0 ? -1 : lseek(file_.get(), 0, SEEK_CUR);
    }
    if (const auto error = write_all(file_.get(), bytes)) fail(error);
    header_ += bytes.substr(0, wav_header_bytes - header_.size());
    size_ += bytes.size();
  }

  void finish(bool is_wav) {
    if (is_wav && start_ >= 0) {
      set_wav_sizes(std::span(header_).first<wav_header_bytes>(), size_);
      require(pwrite(file_.get(), header_.data(), header_.size(), start_) >= 0);
    }
    require(close(file_.release()) == 0);
  }

 private:
  [[noreturn]] void fail(std::error_code error) const {
    throw std::system_error(error, "cannot write to " + (name_ == "-" ? "standard output" : name_));
  }

  void require(bool succeeded) const {
    if (!succeeded) fail({errno, std::generic_category()});
  }

  std::string name_;
  Descriptor file_;
  off_t start_ = -1;  // Negative if the header cannot be written again.
  std::string header_;
  std::uint64_t size_ = 0;
};

/// Each is written as it comes, so a book's words take no memory.
class WordsFile {
 public:
  explicit WordsFile(std::string name) : output_(std::move(name)) {}

  void write(std::span<const SpokenWord> words) {
    std::string lines = std::exchange(opening_, "");
    for (const SpokenWord& word : words)
      lines.append(std::exchange(separator_, ",\n")).append(speech::json_of_word(word).text());
    output_.write(lines);
  }

  void finish() {
    output_.write("\n]}\n");
    output_.finish(false);
  }

 private:
  Output output_;
  const char* opening_ = R"({"words":[)";
  const char* separator_ = "\n";
};

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

}  // namespace

ExitStatus run(const SpeakCommand& command, Console& console) {
  const bool is_piped = command.output == "-";
  if (is_piped && isatty(STDOUT_FILENO) != 0)
    throw UsageError("name a file with -o, or pipe the sound to a player such as aplay");
  SynthesisOptions options = command.options;
  options.format = format_of(command);
  options.words = !command.words_file.empty();
  require_separate_files(command);
  Request request{.kind = synthesis_kind,
                  .model = command.voice(),
                  .payload = Synthesis{text_of(command), options},
                  .stream = is_piped};

  const auto started = Clock::now();
  const auto runtime = start_speech_runtime(command, console);
  Handle handle = as_usage([&] { return runtime->submit(std::move(request)); });
  runtime->load(synthesis_kind, command.voice()).get();
  const double load_seconds = seconds_since(started);

  Output output(command.output);
  std::optional<WordsFile> words;
  if (options.words) words.emplace(command.words_file);
  double audio_seconds = 0;
  std::optional<double> first_sound;
  Chunk chunk = handle.next();
  for (; std::holds_alternative<Data>(chunk); chunk = handle.next()) {
    const auto& sound = std::any_cast<const Sound&>(std::get<Data>(chunk).payload);
    if (words) words->write(sound.words);
    output.write(sound.bytes);
    for (const std::string& warning : sound.warnings) console.report("warning: " + warning);
    audio_seconds += sound.seconds;
    if (!first_sound) first_sound = seconds_since(started) - load_seconds;
    if (!is_piped || !command.file.empty())
      console.show_progress(sound.progress,
                            std::to_string(std::lround(audio_seconds)) + " s spoken");
  }
  if (const auto& error = std::get<Ending>(chunk).error) as_usage([&] { throw Error(*error); });
  output.finish(options.format == SoundFormat::wav);
  if (words) words->finish();

  if (command.stats) {
    const auto stats = base::Json::object({{"load_seconds", load_seconds},
                                           {"first_sound_seconds", first_sound},
                                           {"speak_seconds", seconds_since(started) - load_seconds},
                                           {"audio_seconds", audio_seconds}});
    console.report_verbatim(stats.text() + '\n');
  }
  return ExitStatus::success;
}

}  // namespace troupe::cli
