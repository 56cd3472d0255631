#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/ascii.hpp"
#include "base/descriptor.hpp"
#include "base/json.hpp"
#include "cli/speech_runtime.hpp"
#include "cli/text_input.hpp"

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
  if (found == sound_format_names.end())
    throw UsageError("no format has the ending " + ending + "; name one with --format");
  return static_cast<SoundFormat>(found - sound_format_names.begin());
}

std::string text_of(const SpeakCommand& command) {
  if (command.words == std::vector<std::string>{"-"}) return read_text("-");
  std::string text;
  for (const std::string& word : command.words) text.append(text.empty() ? "" : " ").append(word);
  return text;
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

  void finish(SoundFormat format) {
    if (format == SoundFormat::wav && start_ >= 0) {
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
  double audio_seconds = 0;
  std::optional<double> first_sound;
  Chunk chunk = handle.next();
  for (; std::holds_alternative<Data>(chunk); chunk = handle.next()) {
    const auto& sound = std::any_cast<const Sound&>(std::get<Data>(chunk).payload);
    output.write(sound.bytes);
    audio_seconds += sound.seconds;
    if (!first_sound) first_sound = seconds_since(started) - load_seconds;
    if (!is_piped)
      console.show_progress(std::nullopt, std::to_string(std::lround(audio_seconds)) + " s spoken");
  }
  if (const auto& error = std::get<Ending>(chunk).error) as_usage([&] { throw Error(*error); });
  output.finish(options.format);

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
