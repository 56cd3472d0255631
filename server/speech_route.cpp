#include <algorithm>
#include <cmath>

#include "base/utf8.hpp"
#include "config/units.hpp"
#include "server/base64.hpp"
#include "server/job.hpp"
#include "server/replies.hpp"
#include "server/routes.hpp"
#include "server/speech_order.hpp"
#include "server/voice_choice.hpp"
#include "server/warnings_header.hpp"
#include "speech/tts/word_json.hpp"

namespace troupe::server {
namespace {

/// In the order of the formats.
constexpr std::array content_types{"audio/wav", "audio/pcm",  "audio/mpeg", "audio/ogg",
                                   "audio/aac", "audio/flac", "audio/pcmu", "audio/pcma"};

std::string delta_event(const Sound& sound) {
  Json::Members members{{"type", "speech.audio.delta"}, {"audio", base64_of(sound.bytes)}};
  if (!sound.words.empty())
    members.emplace_back("words", Json::list(sound.words, speech::json_of_word));
  return event_of(Json::object(members));
}

/// Takes the text, gives it to the runtime, and passes the sound on as it comes.
class SpeechHandler final : public Handler {
 public:
  explicit SpeechHandler(Call& call) : service_(call.service), caller_(call.caller), job_(call) {
    require_size(call.head.body_bytes.value_or(0));
  }

  void take(std::string_view bytes) override {
    job_.require_wanted();
    require_size(body_.size() + bytes.size());
    body_ += bytes;
  }

  std::optional<Reply> next(const Wake& wake) override {
    if (!job_.has_started()) start(wake);
    while (auto chunk = job_.try_next()) {
      if (const auto* ending = std::get_if<Ending>(&*chunk))
        return job_.conclude(*ending, last_part());
      auto sound = std::any_cast<Sound>(std::move(std::get<Data>(*chunk).payload));
      job_.count_sound(sound);
      std::ranges::move(sound.warnings, std::back_inserter(warnings_));
      played_by_ = std::max(played_by_, Clock::now()) +
                   duration_cast<Clock::duration>(std::chrono::duration<double>(sound.seconds));
      if (sound.bytes.empty() && sound.words.empty()) continue;
      return part(as_events_ ? delta_event(sound) : std::move(sound.bytes));
    }
    return std::nullopt;
  }

  bool streams() const override { return as_events_; }

 private:
  void require_size(std::uint64_t bytes) const {
    if (bytes <= service_.config.max_text) return;
    throw HttpError(
        413,
        "the body is larger than max_text (" + config::size_text(service_.config.max_text) + ")",
        "input", "too_large");
  }

  void start(const Wake& wake) {
    SpeechOrder order = read_speech_order(std::exchange(body_, {}));
    const auto [voice, speaker, recording] =
        choose_voice(service_, caller_, order.voice, order.model);
    order.synthesis.recording = recording;
    SynthesisOptions& options = order.synthesis.options;
    if (options.speaker.empty()) options.speaker = speaker;
    content_type_ = content_types.at(static_cast<int>(options.format));
    characters_ = base::count_characters(order.synthesis.text);
    job_.start(voice, {.payload = std::move(order.synthesis), .stream = order.is_played}, "", wake);
    as_events_ = order.as_events;
  }

  Reply part(std::string bytes) const {
    Reply reply = as_events_ ? events_reply(std::move(bytes))
                             : Reply{200, content_type_, std::move(bytes), {}, true};
    reply.may_be_read_until = played_by_;
    return reply;
  }

  Reply last_part() {
    Reply reply = part(as_events_ ? last_event() : "");
    if (!warnings_.empty()) reply.headers.emplace_back("X-Warnings", warnings_header(warnings_));
    return reply;
  }

  /// A voice has no tokens, so these are characters and seconds.
  std::string last_event() {
    const auto seconds = static_cast<std::int64_t>(std::ceil(job_.audio_seconds()));
    Json::Members members{{"type", "speech.audio.done"},
                          {"usage", Json::object({{"input_tokens", characters_},
                                                  {"output_tokens", seconds},
                                                  {"total_tokens", characters_ + seconds}})}};
    if (!warnings_.empty()) members.emplace_back("warnings", Json::list(warnings_));
    return event_of(Json::object(members));
  }

  Service& service_;
  const Caller& caller_;
  std::string body_;
  bool as_events_ = false;
  const char* content_type_ = "";
  std::int64_t characters_ = 0;
  std::vector<std::string> warnings_;
  Clock::time_point played_by_;  // When a client will have played all that has been sent.
  Job job_;
};

}  // namespace

Handling speak(Call& call) { return std::make_unique<SpeechHandler>(call); }

}  // namespace troupe::server
