#include "troupe/live.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <future>
#include <thread>
#include <utility>

#include "base/json.hpp"
#include "base/printable.hpp"
#include "cli/interrupts.hpp"
#include "cli/speech_runtime.hpp"
#include "speech/families/asr_table.hpp"
#include "troupe/audio_file.hpp"

namespace troupe::cli {
namespace {

/// Reads the input into the stream, on a thread that is left behind if the pipe never ends.
class Feeder {
 public:
  Feeder(std::string name, int pcm_rate)
      : name_(std::move(name)),
        is_raw_(pcm_rate > 0),
        audio_(std::make_shared<LiveAudio>(is_raw_ ? PcmFormat{.rate = pcm_rate}
                                                   : PcmFormat{PcmFormat::Encoding::float32})) {}

  const std::shared_ptr<LiveAudio>& audio() const { return audio_; }

  /// The future gets any error before the stream is closed.
  std::future<void> start() const {
    std::packaged_task<void()> task(
        [own = *this] { own.is_raw_ ? own.copy_bytes() : own.decode(); });
    auto done = task.get_future();
    std::thread([task = std::move(task), audio = audio_]() mutable {
      task();
      audio->close();
    }).detach();
    return done;
  }

 private:
  /// False if the stream is closed.
  bool push(std::span<const std::byte> bytes) const {
    while (true) {
      const auto room = std::make_shared<std::promise<void>>();
      if (audio_->push(bytes, [room] { room->set_value(); })) return true;
      if (audio_->is_closed()) return false;
      room->get_future().wait();
    }
  }

  void decode() const {
    const auto source = name_ == "-" ? audio_from_descriptor(STDIN_FILENO) : audio_from_file(name_);
    std::array<float, speech_sample_rate / 50> frame{};
    while (const std::size_t count = source->read(frame)) {
      if (!push(std::as_bytes(std::span(frame).first(count)))) return;
    }
  }

  void copy_bytes() const {
    const int descriptor = name_ == "-" ? STDIN_FILENO : open(name_.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) throw std::system_error(errno, std::generic_category());
    std::array<std::byte, 4096> block{};
    while (const ssize_t count = read(descriptor, block.data(), block.size())) {
      if (count < 0 && errno != EINTR) throw std::system_error(errno, std::generic_category());
      if (count > 0 && !push(std::span(block).first(count))) return;
    }
  }

  std::string name_;
  bool is_raw_;
  std::shared_ptr<LiveAudio> audio_;
};

std::string event_line(const LiveEvent& event) {
  base::Json::Members members{{"event", live_event_names.at(static_cast<int>(event.kind))},
                              {"turn", event.turn},
                              {"time", std::round(1000 * event.time) / 1000}};
  if (!event.text.empty()) members.emplace_back("text", event.text);
  if (!event.language.empty()) members.emplace_back("language", event.language);
  if (!event.warnings.empty()) members.emplace_back("warnings", base::Json::list(event.warnings));
  return base::Json::object(members).text() + '\n';
}

}  // namespace

ExitStatus run_live(const TranscribeCommand& command, Console& console) {
  const Feeder feeder = as_usage([&] { return Feeder(command.inputs.front(), command.pcm_rate); });
  std::future<void> fed = feeder.start();
  const auto runtime = start_speech_runtime(command, console);
  runtime->load(transcription_kind, speech::model_to_load(command.config.model, command.options))
      .get();
  Handle handle = runtime->submit(
      {.kind = transcription_kind,
       .model = command.config.model,
       .payload = LiveTranscription{feeder.audio(), {command.options, {!command.one_turn}}},
       .stream = true});
  const OnInterrupt flush([&] { feeder.audio()->close(); });

  bool has_open_line = false;
  Chunk chunk = handle.next();
  for (; std::holds_alternative<Data>(chunk); chunk = handle.next()) {
    const auto& event = std::any_cast<const LiveEvent&>(std::get<Data>(chunk).payload);
    if (command.formats.contains(Format::json)) {
      console.print(event_line(event));
    } else if (!event.text.empty()) {
      console.print(base::printable(event.text));
      has_open_line = true;
    } else if (event.kind == LiveEvent::Kind::done && std::exchange(has_open_line, false)) {
      console.print("\n");
    }
    for (const std::string& warning : event.warnings)
      console.report(command.inputs.front() + ": warning: " + warning);
  }
  if (const auto& error = std::get<Ending>(chunk).error) throw Error(*error);
  try {
    if (fed.wait_for(Milliseconds()) == std::future_status::ready) fed.get();
  } catch (const std::exception& error) {
    throw std::runtime_error(command.inputs.front() + ": " + error.what());
  }
  return ExitStatus::success;
}

}  // namespace troupe::cli
