#include "speech/speakers/diarizer.hpp"

#include <algorithm>
#include <iterator>

#include "audio/cutter.hpp"
#include "speech/speakers/attribution.hpp"
#include "speech/speakers/clustering.hpp"

namespace troupe::speech {
namespace {

/// Reads so many samples, or all that are left.
std::vector<float> read_up_to(AudioSource& source, std::size_t wanted) {
  std::vector<float> samples(wanted);
  std::size_t filled = 0;
  while (filled < wanted) {
    const std::size_t count = source.read(std::span(samples).subspan(filled));
    if (count == 0) break;
    filled += count;
  }
  samples.resize(filled);
  return samples;
}

[[noreturn]] void refuse_sample(const KnownSpeaker& speaker, const std::string& reason) {
  throw Error(ErrorCode::invalid_input, "the sample of \"" + speaker.name + "\": " + reason);
}

RecordingWindow window_of_sample(const KnownSpeaker& speaker) try {
  return {{}, read_up_to(*speaker.sample, SpeakerWindow::length)};
} catch (const Error& error) {
  if (error.code() != ErrorCode::invalid_input) throw;
  refuse_sample(speaker, error.what());
}

class Diarizer final : public Segmenter {
 public:
  Diarizer(std::shared_ptr<WindowCutter> audio, std::unique_ptr<Segmenter> transcriber,
           SpeakerCount count, std::vector<KnownSpeaker> known_speakers)
      : audio_(std::move(audio)),
        transcriber_(std::move(transcriber)),
        count_(count),
        known_speakers_(std::move(known_speakers)) {}

  Cut cut() override {
    if (samples_cut_ < known_speakers_.size()) {
      KnownSpeaker& speaker = known_speakers_[samples_cut_++];
      DiarizationTask task{.windows = {window_of_sample(speaker)}};
      speaker.sample.reset();
      return {std::move(task), Then::cut_again};
    }
    Cut cut = transcriber_ ? transcriber_->cut() : read_on();
    DiarizationTask task{std::exchange(cut.segment, std::nullopt), audio_->take_windows()};
    if (task.piece || !task.windows.empty()) cut.segment = std::move(task);
    return cut;
  }

  std::vector<Payload> join(Payload output) override {
    auto* heard = std::any_cast<std::vector<HeardWindow>>(&output);
    if (heard == nullptr) {
      keep(transcriber_->join(std::move(output)));
      return {};
    }
    if (known_voices_.size() < known_speakers_.size()) {
      learn_voice(*heard);
      return {};
    }
    if (heard->empty()) return {};
    const double reached = seconds_in_frame * static_cast<double>(heard->back().first_frame);
    std::ranges::move(*heard, std::back_inserter(windows_));
    return {Transcript{.language = whole_.language,
                       .translated = whole_.translated,
                       .duration = reached,
                       .expected_duration = audio_->expected_seconds()}};
  }

  std::vector<Payload> finish() override {
    if (transcriber_) keep(transcriber_->finish());
    whole_.append({.duration = audio_->seconds_read(), .warnings = audio_->warnings()});

    const std::vector<VoiceCluster> speakers = cluster_voices(windows_, count_);
    std::vector<std::string> names;
    for (const auto& known : recognise(speakers, known_voices_))
      names.push_back(known ? known_speakers_[*known].name : "");
    TurnsBySpeaker turns = find_turns(windows_, speakers.size());
    const auto found = std::ranges::count_if(turns, [](const auto& own) { return !own.empty(); });
    if (count_.least > 1 && found < count_.least) {
      whole_.warnings.push_back("only " + std::to_string(found) + " of the " +
                                std::to_string(count_.least) + " speakers could be found");
    }
    attribute(whole_, std::move(turns), std::move(names));
    return {std::move(whole_)};
  }

 private:
  Cut read_on() {
    read_up_to(*audio_, audio::longest_piece);
    return {.then = audio_->has_ended() ? Then::end_of_input : Then::cut_again};
  }

  void keep(std::vector<Payload> parts) {
    for (Payload& part : parts) whole_.append(std::any_cast<Transcript>(std::move(part)));
  }

  void learn_voice(std::span<HeardWindow> sample) {
    std::vector<VoiceCluster> voices = cluster_voices(sample, {});
    if (voices.empty()) refuse_sample(known_speakers_[known_voices_.size()], "it holds no speech");
    known_voices_.push_back(std::ranges::max(voices, {}, &VoiceCluster::weight));
  }

  std::shared_ptr<WindowCutter> audio_;
  std::unique_ptr<Segmenter> transcriber_;
  SpeakerCount count_;
  std::vector<KnownSpeaker> known_speakers_;
  std::size_t samples_cut_ = 0;
  std::vector<VoiceCluster> known_voices_;
  std::vector<HeardWindow> windows_;
  Transcript whole_;
};

}  // namespace

std::unique_ptr<Segmenter> make_diarizer(std::shared_ptr<WindowCutter> audio,
                                         std::unique_ptr<Segmenter> transcriber, SpeakerCount count,
                                         std::vector<KnownSpeaker> known_speakers) {
  return std::make_unique<Diarizer>(std::move(audio), std::move(transcriber), count,
                                    std::move(known_speakers));
}

}  // namespace troupe::speech
