#include <algorithm>
#include <set>

#include "base/printable.hpp"
#include "speech/speakers/diarizer.hpp"
#include "speech/speakers/voices.hpp"

namespace troupe {
namespace speech {
namespace {

/// A cut reads at most 30 seconds, which complete seven windows, and the recording's last.
constexpr std::size_t most_windows_in_task = 8;
static_assert(most_windows_in_task * most_voices_in_window < WorkflowStep::most_children);

struct DiarizationModels {
  std::string transcription;
  std::string speaker;
};

/// The second step: the piece is transcribed while the voices in the windows are embedded.
WorkflowStep embed_and_transcribe(DiarizationTask& task, const std::vector<Reply>& activities,
                                  const DiarizationModels& models) {
  std::vector<HeardWindow> heard;
  std::vector<VoiceClip> clips;
  for (const RecordingWindow& window : task.windows) {
    const Payload& activity = activities.at(heard.size()).data.at(0);
    heard.push_back(hear_window(window, std::any_cast<const SpeakerActivity&>(activity), clips));
  }
  WorkflowStep step;
  for (VoiceClip& clip : clips)
    step.children.push_back({speaker_network_kind, models.speaker, std::move(clip)});
  if (task.piece)
    step.children.push_back({transcription_kind, models.transcription, std::move(*task.piece)});
  if (step.children.empty()) return {.outputs = {std::move(heard)}};

  step.then = [heard = std::move(heard)](std::vector<Reply> replies) mutable {
    auto reply = replies.begin();
    for (HeardWindow& window : heard) {
      for (LocalVoice& voice : window.voices)
        voice.embedding = std::any_cast<VoiceEmbedding>(std::move(reply++->data.at(0))).values;
    }
    WorkflowStep last;
    if (reply != replies.end()) last.outputs = std::move(reply->data);
    last.outputs.emplace_back(std::move(heard));
    return last;
  };
  return step;
}

/// The first step: who speaks when in each window.
WorkflowStep segment_windows(DiarizationTask task, const DiarizationModels& models) {
  if (task.windows.empty()) return embed_and_transcribe(task, {}, models);
  WorkflowStep step;
  for (const RecordingWindow& window : task.windows) {
    step.children.push_back(
        {speaker_network_kind, segmentation_model, SpeakerWindow{window.samples}});
  }
  step.then = [task = std::move(task), models](const std::vector<Reply>& replies) mutable {
    return embed_and_transcribe(task, replies, models);
  };
  return step;
}

void require_input(bool holds, const std::string& message) {
  if (!holds) throw Error(ErrorCode::invalid_input, message);
}

void check_known(const std::vector<KnownSpeaker>& speakers) {
  require_input(speakers.size() <= KnownSpeaker::most,
                "at most " + std::to_string(KnownSpeaker::most) + " speakers may be known");
  std::set<std::string> names;
  for (const auto& [name, sample] : speakers) {
    require_input(name.find_first_not_of(' ') != std::string::npos &&
                      name.size() <= KnownSpeaker::longest_name && base::printable(name) == name,
                  "a known speaker's name must be 1 to " +
                      std::to_string(KnownSpeaker::longest_name) + " bytes of printable text");
    require_input(names.insert(name).second, "two known speakers are called \"" + name + '"');
    require_input(sample != nullptr, "the known speaker \"" + name + "\" has no sample");
  }
}

class DiarizationAdapter final : public Adapter {
 public:
  DiarizationAdapter(std::shared_ptr<Adapter> transcription, std::string speaker_model)
      : transcription_(std::move(transcription)), speaker_model_(std::move(speaker_model)) {}

  Plan plan(Request& request) override {
    auto* diarization = std::any_cast<Diarization>(&request.payload);
    require_input(diarization != nullptr && diarization->audio != nullptr,
                  "the payload must be a troupe::Diarization with audio");
    require_input(diarization->count.is_valid(), "the count of speakers is out of range");
    require_input(diarization->transcription || !diarization->script,
                  "a script can be timed only with a transcription");
    check_known(diarization->known_speakers);

    const auto audio = std::make_shared<WindowCutter>(std::move(diarization->audio));
    Plan plan;
    if (diarization->transcription) {
      // The recording is cut as that adapter would cut it, so the words are the same.
      Request words{transcription_kind, request.model,
                    Transcription{audio, std::move(*diarization->transcription), false,
                                  std::move(diarization->script)}};
      plan = transcription_->plan(words);
    }
    plan.segmenter = make_diarizer(audio, std::move(plan.segmenter), diarization->count,
                                   std::move(diarization->known_speakers));
    plan.workflow = [models = DiarizationModels{request.model, speaker_model_}](Payload task) {
      return segment_windows(std::any_cast<DiarizationTask>(std::move(task)), models);
    };
    return plan;
  }

 private:
  std::shared_ptr<Adapter> transcription_;
  std::string speaker_model_;
};

}  // namespace
}  // namespace speech

std::shared_ptr<Adapter> make_diarization_adapter(std::shared_ptr<Adapter> transcription,
                                                  std::string speaker_model) {
  return std::make_shared<speech::DiarizationAdapter>(std::move(transcription),
                                                      std::move(speaker_model));
}

}  // namespace troupe
