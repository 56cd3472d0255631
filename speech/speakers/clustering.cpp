#include "speech/speakers/clustering.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <limits>
#include <map>
#include <numeric>
#include <tuple>

namespace troupe::speech {
namespace {

/// Two clips of this length and of one speaker have a cosine of a half.
constexpr double seconds_of_equal_noise = 1.3;
/// Halfway between what is usual for one speaker, 1, and for two, 0.1.
constexpr float same_speaker = 0.55F;
/// Lower, since a known speaker's sample may come from another room or microphone.
constexpr float same_speaker_elsewhere = 0.45F;
/// What is usual for two speakers of one sex on a telephone, whose band makes all voices alike.
constexpr float shared_by_calls = 0.45F;
/// A shorter clip says too little to shape a cluster, and only joins the nearest.
constexpr double shortest_telling_clip = 0.5;

// Laughs and noises make small clusters, and more of them in a long recording. So a speaker must
// have a share of all the speech, within these bounds in seconds.
constexpr double least_share_of_speech = 0.01;
constexpr double least_speech_when_short = 1;
constexpr double least_speech_when_long = 8;

// Voices that sound like one speaker's are two if the segmentation tells them apart this often.
constexpr int least_windows_heard_apart = 3;
constexpr double least_share_heard_apart = 0.25;

// Only so many clusters are compared with one another at once. Longer recordings are first thinned
// out, a run at a time, by merging only the most alike of each run.
constexpr std::size_t most_compared = 256;
constexpr std::size_t kept_of_a_run = 96;
static_assert(SpeakerCount::highest < kept_of_a_run);

using Clusters = std::vector<VoiceCluster>;

float dot(std::span<const float> one, std::span<const float> other) {
  return std::transform_reduce(one.begin(), one.end(), other.begin(), 0.0F);
}

/// Agglomerative clustering, with average linkage.
class Agglomeration {
 public:
  explicit Agglomeration(Clusters clusters)
      : clusters_(std::move(clusters)), similarities_(clusters_.size()) {
    for (std::size_t one = 0; one < clusters_.size(); ++one) {
      for (std::size_t other = 0; other < one; ++other)
        similarities_[one].push_back(clusters_[one].similarity(clusters_[other]));
    }
  }

  const Clusters& clusters() const { return clusters_; }

  /// Merges the pair with the highest `merit`, and returns false if none has more than `least`.
  template <class Merit>
  bool merge_best(Merit merit, double least = std::numeric_limits<double>::lowest()) {
    std::size_t kept = 0;
    std::size_t gone = 0;
    for (std::size_t one = 1; one < clusters_.size(); ++one) {
      for (std::size_t other = 0; other < one; ++other) {
        const double value = merit(similarities_[one][other], clusters_[one], clusters_[other]);
        if (value > least) std::tie(least, kept, gone) = std::tuple(value, other, one);
      }
    }
    if (gone != 0) merge(kept, gone);
    return gone != 0;
  }

 private:
  void merge(std::size_t kept, std::size_t gone) {
    clusters_[kept].absorb(clusters_[gone]);
    for (std::size_t other = 0; other < clusters_.size(); ++other) {
      if (other == kept) continue;
      similarities_[std::max(kept, other)][std::min(kept, other)] =
          clusters_[kept].similarity(clusters_[other]);
    }
    clusters_.erase(clusters_.begin() + gone);
    similarities_.erase(similarities_.begin() + gone);
    for (std::size_t later = gone; later < clusters_.size(); ++later)
      similarities_[later].erase(similarities_[later].begin() + gone);
  }

  Clusters clusters_;
  std::vector<std::vector<float>> similarities_;  // Of each with those before it.
};

Clusters thinned_out(Clusters clusters) {
  const auto by_similarity = [](float similarity, auto&... /*pair*/) { return similarity; };
  while (clusters.size() > most_compared) {
    Clusters fewer;
    for (auto first = clusters.begin(); first != clusters.end();) {
      const auto end = std::ranges::next(first, most_compared, clusters.end());
      Agglomeration run({std::exchange(first, end), end});
      while (run.clusters().size() > kept_of_a_run && run.merge_best(by_similarity)) {
      }
      fewer.insert(fewer.end(), run.clusters().begin(), run.clusters().end());
    }
    clusters = std::move(fewer);
  }
  return clusters;
}

/// Merges what sounds like one speaker, down to `least`, and drops what is too little to be one.
Clusters natural_speakers(Clusters clusters, int least) {
  double speech = 0;
  for (const VoiceCluster& cluster : clusters) speech += cluster.seconds_spoken();
  const double enough =
      std::clamp(least_share_of_speech * speech, least_speech_when_short, least_speech_when_long);
  const auto is_speaker = [=](const VoiceCluster& each) { return each.seconds_spoken() >= enough; };

  Agglomeration all(std::move(clusters));
  while (std::ssize(all.clusters()) > least) {
    const bool can_spare_one = std::ranges::count_if(all.clusters(), is_speaker) > least;
    const auto merit = [&](float similarity, const VoiceCluster& one, const VoiceCluster& other) {
      return can_spare_one || !is_speaker(one) || !is_speaker(other) ? similarity : 0;
    };
    if (!all.merge_best(merit, same_speaker)) break;
  }
  clusters = all.clusters();
  std::ranges::sort(clusters, std::greater(), &VoiceCluster::seconds_spoken);
  while (std::ssize(clusters) > least && !is_speaker(clusters.back())) clusters.pop_back();
  return clusters;
}

/// By Ward's criterion, so that a minor speaker gives way before two main ones become one.
Clusters at_most(Clusters clusters, int most) {
  const auto merit = [](float similarity, const VoiceCluster& one, const VoiceCluster& other) {
    return (similarity - 1) / (1 / one.weight() + 1 / other.weight());
  };
  Agglomeration all(std::move(clusters));
  while (std::ssize(all.clusters()) > most && all.merge_best(merit)) {
  }
  return all.clusters();
}

bool is_telling(const LocalVoice& voice) {
  return voice.is_alone && voice.clip_seconds >= shortest_telling_clip;
}

/// The voices that are clear enough to shape clusters, or the longest if those are too few.
Clusters telling_voices(std::span<const HeardWindow> windows, int least) {
  Clusters clusters;
  std::multimap<double, const LocalVoice*, std::greater<>> unclear;
  for (const HeardWindow& window : windows) {
    for (const LocalVoice& voice : window.voices) {
      if (is_telling(voice)) {
        clusters.emplace_back(voice);
      } else {
        unclear.emplace(voice.clip_seconds, &voice);
      }
    }
  }
  for (const auto& [seconds, voice] : unclear) {
    if (std::ssize(clusters) < least) clusters.emplace_back(*voice);
  }
  return clusters;
}

int nearest(const Clusters& speakers, const LocalVoice& voice) {
  std::vector<float> cosines;
  for (const VoiceCluster& speaker : speakers) cosines.push_back(speaker.cosine(voice.embedding));
  return static_cast<int>(std::ranges::max_element(cosines) - cosines.begin());
}

/// The segmentation compares voices that it hears side by side, and so notices differences too fine
/// for a threshold. Where it heard two in what `speakers` takes for one, `finer` must part them.
bool segmentation_prefers(const Clusters& finer, const Clusters& speakers,
                          std::span<const HeardWindow> windows) {
  int with_speech = 0;
  int lead = 0;
  for (const HeardWindow& window : windows) {
    std::vector<LocalVoice> voices;
    std::ranges::copy_if(window.voices, std::back_inserter(voices), is_telling);
    bool are_parted = false;
    bool are_left_together = false;
    for (auto one = voices.begin(); one != voices.end(); ++one) {
      for (auto other = voices.begin(); other != one; ++other) {
        if (one->speaker_in_window == other->speaker_in_window ||
            nearest(speakers, *one) != nearest(speakers, *other)) {
          continue;
        }
        (nearest(finer, *one) != nearest(finer, *other) ? are_parted : are_left_together) = true;
      }
    }
    with_speech += static_cast<int>(!voices.empty());
    lead += static_cast<int>(are_parted) - static_cast<int>(are_left_together);
  }
  return lead >= least_windows_heard_apart && lead >= least_share_heard_apart * with_speech;
}

}  // namespace

VoiceCluster::VoiceCluster(const LocalVoice& voice)
    : mean_(voice.embedding),
      length_(static_cast<float>(std::sqrt(1 + seconds_of_equal_noise / voice.clip_seconds))),
      narrowband_share_(voice.is_narrowband ? 1 : 0),
      weight_(voice.clip_seconds),
      seconds_spoken_(voice.own_seconds) {
  for (float& value : mean_) value *= length_;
}

void VoiceCluster::absorb(const VoiceCluster& other) {
  weight_ += other.weight_;
  seconds_spoken_ += other.seconds_spoken_;
  const auto share = static_cast<float>(other.weight_ / weight_);
  std::ranges::transform(mean_, other.mean_, mean_.begin(),
                         [=](float own, float theirs) { return own + share * (theirs - own); });
  length_ = std::sqrt(dot(mean_, mean_));
  narrowband_share_ = std::lerp(narrowband_share_, other.narrowband_share_, share);
}

float VoiceCluster::similarity(const VoiceCluster& other) const {
  const float shared = shared_by_calls * narrowband_share_ * other.narrowband_share_;
  return (dot(mean_, other.mean_) - shared) / (1 - shared);
}

float VoiceCluster::cosine(std::span<const float> embedding) const {
  return dot(mean_, embedding) / length_;
}

std::vector<VoiceCluster> cluster_voices(std::span<HeardWindow> windows, SpeakerCount count) {
  const Clusters telling = thinned_out(telling_voices(windows, count.least));
  Clusters speakers = at_most(natural_speakers(telling, count.least), count.most);
  for (auto more = static_cast<int>(speakers.size()) + 1; more <= count.most; ++more) {
    Clusters finer = natural_speakers(telling, more);
    if (std::ssize(finer) != more || !segmentation_prefers(finer, speakers, windows)) break;
    speakers = std::move(finer);
  }
  for (HeardWindow& window : windows) {
    for (LocalVoice& voice : window.voices) voice.speaker = nearest(speakers, voice);
  }
  return speakers;
}

std::vector<std::optional<std::size_t>> recognise(std::span<const VoiceCluster> speakers,
                                                  std::span<const VoiceCluster> known) {
  std::multimap<float, std::pair<std::size_t, std::size_t>, std::greater<>> best_first;
  for (std::size_t speaker = 0; speaker < speakers.size(); ++speaker) {
    for (std::size_t name = 0; name < known.size(); ++name) {
      const float similarity = speakers[speaker].similarity(known[name]);
      if (similarity > same_speaker_elsewhere)
        best_first.emplace(similarity, std::pair(speaker, name));
    }
  }
  std::vector<std::optional<std::size_t>> names(speakers.size());
  for (const auto& [similarity, pair] : best_first) {
    const auto [speaker, name] = pair;
    if (!names[speaker] && std::ranges::count(names, std::optional(name)) == 0)
      names[speaker] = name;
  }
  return names;
}

}  // namespace troupe::speech
