#include <algorithm>
#include <cmath>
#include <cstdio>
#include <set>
#include <stdexcept>

#include "bench/gpu/measure.hpp"
#include "bench/gpu/parts.hpp"
#include "bench/gpu/stored_model.hpp"
#include "hub/files/model_file.hpp"
#include "loadgen/texts.hpp"
#include "troupe/runtime.hpp"
#include "troupe/transcription.hpp"
#include "troupe/whisper.hpp"

// The parts that run the product itself: the runtime's actors, the adapter, mel and the tokenizer.
namespace troupe::bench {
namespace {

using Samples = std::vector<float>;

/// Of every hundred words, float16 may change this many.
constexpr int percent_of_words_that_may_differ = 2;
/// A longer recording is left out if, by the speed so far, it would take more seconds than this.
constexpr double longest_timed_run = 30;

/// The bundle's recordings, which are 16-bit PCM, in the order of their names.
std::vector<Samples> read_clips(const Setting& setting) {
  const std::set<std::filesystem::path> paths(
      std::filesystem::directory_iterator(setting.bundle / "speech"), {});
  std::vector<Samples> clips;
  for (const auto& path : paths) {
    const hub::ModelFile file(path);
    std::vector<std::int16_t> pcm(file.size() / sizeof(std::int16_t));
    file.read(0, std::as_writable_bytes(std::span(pcm)));
    for (float& sample : clips.emplace_back(pcm.begin(), pcm.end())) sample /= 32768;
  }
  if (clips.empty()) throw std::runtime_error("the bundle has no speech");
  return clips;
}

/// The clips one after another, again and again.
Samples recording_of(const std::vector<Samples>& clips, double seconds) {
  const auto length = static_cast<std::size_t>(seconds * speech_sample_rate);
  Samples all;
  for (std::size_t i = 0; all.size() < length; ++i) {
    const Samples& clip = clips[i % clips.size()];
    all.insert(all.end(), clip.begin(), clip.end());
  }
  all.resize(length);
  return all;
}

/// One model in a runtime with the default settings.
class Service {
 public:
  Service(const Setting& setting, const std::filesystem::path& model, const DeviceOptions& device)
      : model_(model) {
    runtime_.add_adapter(
        transcription_kind,
        make_whisper_adapter(
            {.device = device, .padding = setting.small ? Padding::thin : Padding::automatic}));
    runtime_.load(transcription_kind, model_).get();
  }

  /// All at once, so that they share batches.
  std::vector<Transcript> transcribe(std::vector<Samples> recordings,
                                     const TranscriptionOptions& options) {
    std::vector<std::future<Reply>> replies;
    replies.reserve(recordings.size());
    for (Samples& samples : recordings) {
      replies.push_back(runtime_.submit_for_reply(
          {transcription_kind, model_,
           Transcription{audio_from_samples(std::move(samples)), options}}));
    }
    std::vector<Transcript> transcripts(replies.size());
    for (std::size_t i = 0; i < replies.size(); ++i) {
      Reply reply = replies[i].get();
      if (reply.ending.error) throw Error(*reply.ending.error);
      for (Payload& part : reply.data)
        transcripts[i].append(std::any_cast<Transcript>(std::move(part)));
    }
    // The CPU would take over from a lost card, and its results must not pass for the card's.
    for (const DeviceState& device : runtime_.state().get().devices) {
      if (!device.problem.empty()) throw std::runtime_error(device.problem);
    }
    return transcripts;
  }

  Timeline turns() { return runtime_.timeline().get(); }

 private:
  std::string model_;
  Runtime runtime_{{.stop_grace = std::chrono::minutes(1), .reports = {.timeline_turns = 100'000}}};
};

DeviceOptions on_card(const Setting& setting) {
  return {"cuda:" + std::to_string(setting.card.index)};
}

/// The share of `seconds` that each stage had the card for, and its mean batch.
void print_stages(std::span<const TurnRecord> turns, double seconds) {
  for (const Activity stage :
       {Activity::prepare, Activity::dispatch, Activity::decode, Activity::finalize}) {
    double busy = 0;
    int members = 0;
    int count = 0;
    for (const TurnRecord& turn : turns) {
      if (turn.activity != stage) continue;
      busy += turn.seconds;
      members += turn.members;
      ++count;
    }
    std::printf(" %.0f%% at %d |", 100 * busy / seconds, members / std::max(1, count));
  }
  std::printf("\n");
}

}  // namespace

bool check_speech(const Setting& setting) {
  const std::filesystem::path model = setting.bundle / "tiny";
  expand_weights(model);
  std::vector<Samples> recordings = read_clips(setting);
  if (setting.small) {
    recordings.resize(1);
  } else {
    recordings.push_back(recording_of(recordings, 45));
  }
  DeviceOptions card;
  std::printf("The start-up check took %.1f s.\n\n",
              seconds_of([&] { card = checked(on_card(setting)); }));
  const auto got = Service(setting, model, card).transcribe(recordings, {});
  const auto expected =
      Service(setting, model, {"cpu", Precision::float32}).transcribe(recordings, {});

  load::WordErrors all;
  bool all_have_words = true;
  for (std::size_t i = 0; i < got.size(); ++i) {
    const auto [words, errors] = load::count_word_errors(expected[i].text(), got[i].text());
    all = {all.words + words, all.errors + errors};
    all_have_words = all_have_words && words > 0;
    std::printf("- %s\n", got[i].text().c_str());
    if (errors > 0) std::printf("  - On the CPU: %s\n", expected[i].text().c_str());
  }
  std::printf("\n%ld of %ld words differ from the CPU's in float32; %d%% may.\n", all.errors,
              all.words, percent_of_words_that_may_differ);
  return all_have_words && 100 * all.errors <= percent_of_words_that_may_differ * all.words;
}

void time_model(const Setting& setting, const std::string& name) {
  const std::filesystem::path model = setting.bundle / (setting.small ? "small" : "timed") / name;
  expand_weights(model);
  const std::vector<Samples> clips = read_clips(setting);
  Service service(setting, model, on_card(setting));
  std::filesystem::remove(model / "model.safetensors");

  std::printf(
      "Random weights, one recording at a time, guards off. The first run also warms the card up. "
      "Each stage has its share of the time and its mean batch.\n\n"
      "| Seconds of sound | Tokens for each | Seconds taken | Seconds of sound a second | Prepare "
      "| "
      "Prefill | Decode | Finalize |\n|---|---|---|---|---|---|---|---|\n");
  double speed = INFINITY;
  for (const double length :
       setting.small ? std::vector{2.0, 5.0} : std::vector{600.0, 600.0, 3600.0}) {
    if (!setting.small && length / speed > longest_timed_run) {
      std::printf("| %.0f | | left out, as too slow | | | | | |\n", length);
      continue;
    }
    std::vector<Samples> sound(1);
    sound.front() = recording_of(clips, length);
    const std::size_t earlier_turns = service.turns().size();
    Transcript transcript;
    // The guards would take a random model's text for babble, and decode each piece many times.
    const double seconds = seconds_of([&] {
      transcript = service.transcribe(std::move(sound), {.language = "en", .guards = false}).at(0);
    });
    std::size_t tokens = 0;
    for (const TranscriptSegment& segment : transcript.segments) tokens += segment.tokens.size();
    if (tokens == 0) throw std::runtime_error("the model wrote no tokens");
    speed = transcript.duration / seconds;
    const Timeline turns = service.turns();
    std::printf("| %.0f | %.1f | %.2f | %.0f |", transcript.duration,
                static_cast<double>(tokens) / transcript.duration, seconds, speed);
    print_stages(std::span(turns).subspan(earlier_turns), seconds);
  }
}

}  // namespace troupe::bench
