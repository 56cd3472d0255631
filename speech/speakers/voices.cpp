#include "speech/speakers/voices.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <span>

#include "audio/power_spectrum.hpp"

namespace troupe::speech {
namespace {

constexpr int frames_in(double seconds) { return static_cast<int>(seconds / seconds_in_frame) + 1; }

constexpr int speakers_in_window = 3;
constexpr auto& classes = SpeakerActivity::classes;
constexpr int shortest_clip = frames_in(0.1);
/// Whoever speaks alone for less is embedded together with those who talk over them.
constexpr int shortest_clip_alone = frames_in(0.3);
// The network sometimes takes two similar voices for one, so a speaker's frames are split at pauses
// if both parts are long enough to be recognised.
constexpr int pause_between_voices = frames_in(0.4);
constexpr int shortest_split_voice = frames_in(1.5);
/// Embedding is most of the cost. This is little more than a window has of its own.
constexpr int most_frames_embedded = frames_in(6);

static_assert(std::size_t{shortest_clip} * SpeakerActivity::frame_step >= VoiceClip::least_samples);
static_assert(SpeakerActivity::frames / shortest_split_voice < most_voices_in_window);

using Frames = std::vector<int>;

/// The segmentation network's answer, for the frames that lie within the recording.
class Segmentation {
 public:
  Segmentation(const SpeakerActivity& activity, std::size_t samples)
      : scores_(activity.log_probabilities),
        size_(std::clamp((static_cast<int>(samples) - first_sample) / SpeakerActivity::frame_step,
                         0, SpeakerActivity::frames)) {}

  /// Each frame stands for the `frame_step` samples around its centre.
  static constexpr int first_sample =
      SpeakerActivity::first_centre - SpeakerActivity::frame_step / 2;

  int size() const { return size_; }

  /// That the frame's speakers, given as bits, pass the test.
  template <class Test>
  Chance chance(int frame, Test test) const {
    float sum = 0;
    for (std::size_t index = 0; index < classes.size(); ++index) {
      if (test(classes.at(index))) sum += std::exp(scores_of(frame)[index]);
    }
    return static_cast<Chance>(std::lround(std::fmin(sum, 1.0F) * certain));
  }

  /// The frames whose likeliest speakers pass the test.
  template <class Test>
  Frames frames_where(Test test) const {
    Frames frames;
    for (int frame = 0; frame < size_; ++frame) {
      const auto scores = scores_of(frame);
      if (test(classes.at(std::ranges::max_element(scores) - scores.begin())))
        frames.push_back(frame);
    }
    return frames;
  }

 private:
  std::span<const float> scores_of(int frame) const {
    return scores_.subspan(frame * classes.size(), classes.size());
  }

  std::span<const float> scores_;
  int size_;
};

std::vector<Frames> split_at_pauses(const Frames& frames) {
  std::vector<Frames> parts(1);
  for (auto left = std::ssize(frames); const int frame : frames) {
    if (std::ssize(parts.back()) >= shortest_split_voice && left >= shortest_split_voice &&
        frame - parts.back().back() > pause_between_voices) {
      parts.emplace_back();
    }
    parts.back().push_back(frame);
    --left;
  }
  return parts;
}

/// Shortens the longest until all fit the budget. Each keeps its frames nearest to `middle`.
void fit_to_budget(std::vector<Frames>& spoken, int middle) {
  std::ptrdiff_t total = 0;
  for (const Frames& frames : spoken) total += std::ssize(frames);
  for (; total > most_frames_embedded; --total) {
    Frames& longest = *std::ranges::max_element(spoken, {}, &Frames::size);
    const bool first_is_further = middle - longest.front() > longest.back() - middle;
    longest.erase(first_is_further ? longest.begin() : longest.end() - 1);
  }
}

std::span<const float> sound_of_frame(int frame, std::span<const float> samples) {
  return samples.subspan(Segmentation::first_sample + frame * SpeakerActivity::frame_step,
                         SpeakerActivity::frame_step);
}

/// Compares the power above a telephone's band with that near its top. A microphone's sound has up
/// to 20 dB less there, and a call's about 60.
bool is_narrowband(const Frames& frames, std::span<const float> samples) {
  constexpr int transform_size = 256;
  constexpr double most_share_above = 3e-4;
  audio::PowerSpectrum spectrum(transform_size);
  double near_top = 0;
  double above = 0;
  for (const int frame : frames) {
    const auto power = spectrum.of(sound_of_frame(frame, samples));
    const auto at = [&](int hertz) {
      return power.begin() + hertz * transform_size / speech_sample_rate;
    };
    near_top += std::reduce(at(2000), at(3500));
    above += std::reduce(at(4500), power.end());
  }
  return above < most_share_above * near_top;
}

/// At one level, since the filter banks have a floor that a quiet recording would reach.
VoiceClip clip_of(const Frames& frames, std::span<const float> samples) {
  VoiceClip clip;
  for (const int frame : frames) {
    const auto sound = sound_of_frame(frame, samples);
    clip.samples.insert(clip.samples.end(), sound.begin(), sound.end());
  }
  float peak = 1e-6F;
  for (const float sample : clip.samples) peak = std::max(peak, std::abs(sample));
  for (float& sample : clip.samples) sample *= 0.5F / peak;
  return clip;
}

/// Adds the voices of one of the window's speakers, and the frames in which each is heard best.
void add_voices(const Segmentation& segmentation, const WindowPlace& place, int speaker,
                std::vector<LocalVoice>& voices, std::vector<Frames>& spoken) {
  const unsigned speaker_bit = 1U << speaker;
  const auto speaks = [=](unsigned speakers) { return (speakers & speaker_bit) != 0; };
  Frames frames = segmentation.frames_where([=](unsigned all) { return all == speaker_bit; });
  const bool is_alone = std::ssize(frames) >= shortest_clip_alone;
  if (!is_alone) frames = segmentation.frames_where(speaks);
  if (std::ssize(frames) < shortest_clip) return;

  const std::vector<Frames> parts = is_alone ? split_at_pauses(frames) : std::vector(1, frames);
  const auto is_own = [&](int frame) { return frame >= place.own_begin && frame < place.own_end; };
  int frame = 0;
  for (std::size_t index = 0; index < parts.size(); ++index) {
    const Frames& part = parts[index];
    LocalVoice& voice = voices.emplace_back(
        LocalVoice{.first_frame = frame, .speaker_in_window = speaker, .is_alone = is_alone});
    const int end = index + 1 < parts.size() ? (part.back() + parts[index + 1].front()) / 2
                                             : segmentation.size();
    for (; frame < end; ++frame) voice.activity.push_back(segmentation.chance(frame, speaks));
    if (is_alone) voice.own_seconds = seconds_in_frame * std::ranges::count_if(part, is_own);
    spoken.push_back(part);
  }
}

}  // namespace

HeardWindow hear_window(const RecordingWindow& window, const SpeakerActivity& activity,
                        std::vector<VoiceClip>& clips) {
  const Segmentation segmentation(activity, window.samples.size());
  HeardWindow heard{window.place.first_frame};
  for (int frame = 0; frame < segmentation.size(); ++frame) {
    heard.frames.push_back(
        {segmentation.chance(frame, [](unsigned speakers) { return speakers != 0; }),
         segmentation.chance(frame,
                             [](unsigned speakers) { return std::popcount(speakers) > 1; })});
  }
  std::vector<Frames> spoken;
  for (int speaker = 0; speaker < speakers_in_window; ++speaker)
    add_voices(segmentation, window.place, speaker, heard.voices, spoken);
  fit_to_budget(spoken, (window.place.own_begin + window.place.own_end) / 2);
  for (std::size_t index = 0; index < spoken.size(); ++index) {
    heard.voices[index].clip_seconds = seconds_in_frame * static_cast<double>(spoken[index].size());
    heard.voices[index].is_narrowband = is_narrowband(spoken[index], window.samples);
    clips.push_back(clip_of(spoken[index], window.samples));
  }
  return heard;
}

}  // namespace troupe::speech
