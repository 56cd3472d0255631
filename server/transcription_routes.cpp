#include "config/units.hpp"
#include "server/job.hpp"
#include "server/replies.hpp"
#include "server/routes.hpp"
#include "server/transcript_replies.hpp"
#include "server/uploaded_audio.hpp"

namespace troupe::server {
namespace {

enum class AudioTask { transcribe, translate, align };

/// Takes the upload, gives it to the runtime, and passes the text on.
class TranscriptionHandler final : public Handler {
 public:
  TranscriptionHandler(Call& call, AudioTask task)
      : service_(call.service),
        task_(task),
        budget_{service_.uploads, call.caller.holder},
        form_(service_.config, budget_),
        parser_(call.head.header("content-type"), form_),
        job_(call) {
    require_size(call.head.body_bytes.value_or(0));
    budget_.require_room(call.head.body_bytes.value_or(0));
  }

  void take(std::string_view bytes) override {
    job_.require_wanted();
    received_ += bytes.size();
    require_size(received_);
    parser_.take(bytes);
  }

  std::optional<Reply> next(const Wake& wake) override {
    if (!job_.has_started()) start(wake);
    while (auto chunk = job_.try_next()) {
      if (const auto* ending = std::get_if<Ending>(&*chunk)) return conclude(*ending);
      auto part = std::any_cast<Transcript>(std::move(std::get<Data>(*chunk).payload));
      std::string event =
          style_.stream ? delta_event(part, style_, transcript_.segments.empty()) : "";
      const double before = transcript_.duration;
      transcript_.append(std::move(part));
      job_.count_audio(transcript_.duration - before);
      if (!event.empty()) return events_reply(std::move(event));
    }
    return std::nullopt;
  }

  bool streams() const override { return style_.stream; }

 private:
  void require_size(std::uint64_t bytes) const {
    const ServerConfig& config = service_.config;
    const std::size_t limit = std::min(config.max_upload, budget_.bytes->most_for_one());
    if (bytes <= limit) return;
    const char* budget =
        limit == config.upload_budget ? "upload_budget (" : "one key's part of upload_budget (";
    throw HttpError(413,
                    std::string("the upload is larger than ") +
                        (limit == config.max_upload ? "max_upload (" : budget) +
                        config::size_text(limit) + ")",
                    "file", "too_large");
  }

  void start(const Wake& wake) {
    parser_.finish();
    TranscriptionOrder order = read_order(form_.fields);
    order.options.translate = task_ == AudioTask::translate;
    order.options.no_translate = !order.options.translate;
    const AllowedModel& model = service_.catalogue.find_model(order.model);
    if (!form_.file) throw HttpError(400, "the form has no field \"file\"", "file");
    style_ = order.style;
    std::optional<std::string> script = take_script();
    audio_ = std::make_shared<UploadedAudio>(std::move(form_.file), service_.config.max_audio);
    std::vector<KnownSpeaker> known = known_speakers();
    Request request{.stream = style_.stream};
    if (order.speakers) {
      request.kind = diarization_kind;
      request.payload = Diarization{audio_, std::move(order.options), *order.speakers,
                                    std::move(known), std::move(script)};
    } else {
      request.payload =
          Transcription{audio_, std::move(order.options), order.splits_channels, std::move(script)};
    }
    job_.start(model, std::move(request), form_.file_name, wake);
  }

  /// The form keeps the upload, so that the copy counts against the budget.
  std::optional<std::string> take_script() {
    if (task_ != AudioTask::align) {
      if (form_.script) throw HttpError(400, "a script goes to /v1/audio/alignments", "script");
      return std::nullopt;
    }
    if (!form_.script) throw HttpError(400, "the form has no field \"script\"", "script");
    // Times are the point, and plain JSON has none.
    if (style_.format == ResponseFormat::json) style_.format = ResponseFormat::verbose_json;
    style_.words = true;
    return form_.script->bytes();
  }

  std::vector<KnownSpeaker> known_speakers() {
    const std::vector<std::string>& names = style_.known_speaker_names;
    if (names.size() != form_.speaker_samples.size()) {
      throw HttpError(400, "known_speaker_names and known_speaker_references must be equally many",
                      SpeakerSample::field);
    }
    std::vector<KnownSpeaker> speakers;
    speakers.reserve(names.size());
    for (SpeakerSample& sample : form_.speaker_samples) {
      speakers.push_back({names[speakers.size()], std::make_shared<UploadedAudio>(
                                                      sample.finish(), service_.config.max_audio)});
    }
    return speakers;
  }

  Reply conclude(const Ending& ending) {
    if (ending.error && audio_->is_too_long())
      throw HttpError(413, ending.error->what(), "file", "too_long");
    return job_.conclude(ending, style_.stream ? events_reply(last_events(transcript_, style_))
                                               : whole_reply(transcript_, style_));
  }

  Service& service_;
  AudioTask task_;
  UploadBudget budget_;
  Form form_;
  MultipartParser parser_;
  std::uint64_t received_ = 0;

  ReplyStyle style_;
  std::shared_ptr<UploadedAudio> audio_;
  Transcript transcript_;
  Job job_;
};

}  // namespace

Handling transcribe(Call& call) {
  return std::make_unique<TranscriptionHandler>(call, AudioTask::transcribe);
}

Handling translate(Call& call) {
  return std::make_unique<TranscriptionHandler>(call, AudioTask::translate);
}

Handling align(Call& call) {
  return std::make_unique<TranscriptionHandler>(call, AudioTask::align);
}

}  // namespace troupe::server
