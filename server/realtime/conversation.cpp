#include "server/realtime/conversation.hpp"

#include <algorithm>
#include <cmath>

#include "config/units.hpp"
#include "server/base64.hpp"
#include "server/http/syntax.hpp"
#include "server/job.hpp"
#include "server/json_fields.hpp"
#include "server/realtime/responses.hpp"
#include "server/replies.hpp"
#include "server/transcript_replies.hpp"
#include "server/voice_choice.hpp"

namespace troupe::server {
namespace {

namespace json = boost::json;

/// While this many bytes wait for the client to read them, no more of its events are read.
constexpr std::size_t most_unsent_bytes = 256 << 10;
/// Lower than `max_message`, which only sound needs, since settings are kept, copied and echoed.
constexpr std::size_t largest_event_without_sound = 256 << 10;
/// It may hold a full list of keywords.
constexpr std::size_t largest_update = 4 << 20;
constexpr std::size_t longest_transcript = 1 << 20;

bool has_code(const HttpError& error, std::string_view code) {
  return error.code != nullptr && error.code == code;
}

int close_code_for(const HttpError& error) {
  if (has_code(error, "stopped")) return 1001;
  if (error.status == 429) return 1013;
  return error.status < 500 ? 1008 : 1011;
}

class RealtimeConversation final : public Conversation {
 public:
  RealtimeConversation(Call& call, RealtimeSession session, bool is_beta)
      : call_(call),
        outbox_(call.own_id, is_beta),
        responses_(call, outbox_),
        session_(std::move(session)),
        audio_(std::make_shared<LiveAudio>(session_.format, call.service.config.max_live_audio)),
        job_(call) {
    session_.options.partial_text = call.service.config.partial_text;
  }

  ~RealtimeConversation() override {
    // Closing the connection is the normal way for a client to end a session.
    if (!ending_ && !is_working() && call_.outcome.work) call_.outcome.work->ending = "completed";
  }

  void open(Wake wake) override {
    wake_ = std::move(wake);
    tell_session("created");
  }

  bool wants_more() const override { return outbox_.bytes() < most_unsent_bytes; }

  void take(std::string_view bytes) override {
    std::string event_id;
    const auto error = error_of([&] {
      const json::object event = object_in(bytes);
      event_id = text_of(event, "event_id").substr(0, 512);
      const std::string type = text_of(event, "type");
      if (type.ends_with("session.update")) {
        if (bytes.size() > largest_update)
          throw HttpError(413, "a session's update may have 4 MiB", nullptr, "too_large");
      } else if (bytes.size() > largest_event_without_sound &&
                 type != "input_audio_buffer.append") {
        throw HttpError(413, "an event with no audio may have 256 KiB", nullptr, "too_large");
      }
      if (!is_finishing_) obey(type, event);
    });
    if (error)
      outbox_.tell(
          "error",
          {{"error",
            json_of(*error).with(
                {{"event_id", event_id.empty() ? std::nullopt : std::optional(event_id)}})}});
  }

  /// Pushing nothing tells the runtime that the stream has not stalled.
  void keep_alive() override { std::ignore = audio_->push({}); }

  std::optional<std::string> next() override {
    if (const auto error = error_of([&] { read_stream(); })) fail(*error);
    responses_.advance(wake_);
    if (has_heard_all_ && !responses_.is_working()) ending_ = ending_.value_or(1001);
    return outbox_.take();
  }

  bool is_working() const override {
    return has_unread_commit_ || responses_.is_working() ||
           std::ranges::any_of(items_, [](const auto& item) { return item.second.is_committed; });
  }

  void finish() override {
    is_finishing_ = true;
    audio_->close();
    if (!job_.has_started()) has_heard_all_ = true;
  }

  void fail(const HttpError& error) override {
    if (ending_) return;
    for (const auto& [turn, item] : items_) {
      if (item.is_committed) tell_of_text("failed", turn, {{"error", json_of(error)}});
    }
    responses_.fail(error);
    // A client that answers no ping is not reading. If it takes the socket from a pool later, it
    // would give up on an error, but it opens another when it finds this one closed.
    if (!has_code(error, "idle")) outbox_.tell("error", {{"error", json_of(error)}});
    ending_ = close_code_for(error);
    call_.outcome.note_ending(error);
  }

  std::optional<int> ending() const override { return ending_; }

 private:
  struct Item {
    double start = 0;
    std::string transcript;
    std::vector<Token> tokens;  // Only while the client asks for logprobs.
    bool is_committed = false;
  };

  void obey(const std::string& type, const json::object& event) {
    if (type == "session.update" || type == "transcription_session.update") {
      update(event, type.starts_with("transcription"));
    } else if (type == "input_audio_buffer.append") {
      append(event);
    } else if (type == "input_audio_buffer.commit") {
      if (!has_sound_)
        throw HttpError(400, "there is no audio to commit", nullptr,
                        "input_audio_buffer_commit_empty");
      require_room(audio_->commit());
      has_unread_commit_ = true;
      has_sound_ = false;
    } else if (type == "input_audio_buffer.clear") {
      require_room(audio_->clear());
      has_sound_ = false;
      outbox_.tell("input_audio_buffer.cleared", {});
    } else if (!responses_.obey(type, event, session_)) {
      throw HttpError(400, "this server has no event " + shown(type), "type", "invalid_value");
    }
  }

  void update(const json::object& event, bool is_beta) {
    const json::object* fields = object_at(event, "session");
    if (fields == nullptr) throw HttpError(400, "the event has no session", "session");
    RealtimeSession changed = session_;
    changed.update(*fields);
    const Catalogue& catalogue = call_.service.catalogue;
    check_names(call_, changed);
    if (job_.has_started()) {
      if (&catalogue.find_model(changed.model) != &catalogue.find_model(session_.model))
        throw HttpError(400, "the model cannot change once audio has come", "model");
      require_room(audio_->set_options(changed.options));
    }
    if (changed.format != session_.format) require_room(audio_->set_format(changed.format));
    session_ = std::move(changed);
    outbox_.is_beta = outbox_.is_beta || is_beta;
    tell_session("updated");
  }

  void append(const json::object& event) {
    const auto bytes =
        event.contains("audio") ? bytes_of_base64(text_of(event, "audio")) : std::nullopt;
    if (!bytes) throw HttpError(400, "audio must be base64", "audio");
    if (!job_.has_started())
      job_.start(call_.service.catalogue.find_model(session_.model),
                 {.payload = LiveTranscription{audio_, session_.options}, .stream = true}, "",
                 wake_);
    require_room(bytes->size() <= call_.service.config.max_live_audio &&
                 audio_->push(std::as_bytes(std::span(*bytes))));
    has_sound_ = has_sound_ || !bytes->empty();
    const int sample_bytes = session_.format.encoding == PcmFormat::Encoding::pcm16 ? 2 : 1;
    job_.count_audio(static_cast<double>(bytes->size()) / sample_bytes / session_.format.rate);
  }

  /// An event that does not fit is refused, since waiting for room would leave pings unanswered.
  void require_room(bool had_room) const {
    if (had_room) return;
    throw HttpError(429,
                    "the event is dropped, since the audio that waits is at max_live_audio (" +
                        config::size_text(call_.service.config.max_live_audio) + ")",
                    nullptr, "input_audio_buffer_full");
  }

  void read_stream() {
    while (outbox_.empty() && !ending_ && !has_heard_all_) {
      const auto chunk = job_.try_next();
      if (!chunk) return;
      if (const auto* ending = std::get_if<Ending>(&*chunk)) {
        job_.conclude(*ending);
        has_heard_all_ = true;
      } else {
        pass_on(std::any_cast<const LiveEvent&>(std::get<Data>(*chunk).payload));
      }
    }
  }

  void pass_on(const LiveEvent& event) {
    using enum LiveEvent::Kind;
    const Json item_id = id_of(event.turn);
    const auto milliseconds = std::llround(1000 * event.time);
    Item& item = items_[event.turn];
    if (event.kind == started) {
      item.start = event.time;
      if (event.by_voice)
        outbox_.tell("input_audio_buffer.speech_started",
                     {{"item_id", item_id}, {"audio_start_ms", milliseconds}});
      if (event.by_voice && session_.interrupts_responses) responses_.interrupt();
    } else if (event.kind == stopped) {
      item.is_committed = true;
      has_unread_commit_ = false;
      if (event.by_voice)
        outbox_.tell("input_audio_buffer.speech_stopped",
                     {{"item_id", item_id}, {"audio_end_ms", milliseconds}});
      const Json previous = std::exchange(last_item_, id_of(event.turn));
      outbox_.tell("input_audio_buffer.committed",
                   {{"item_id", item_id}, {"previous_item_id", previous}});
      outbox_.tell(outbox_.is_beta ? "conversation.item.created" : "conversation.item.added",
                   {{"item", item_of(event.turn, std::nullopt)}, {"previous_item_id", previous}});
    } else if (event.kind == text) {
      if (item.transcript.size() + event.text.size() > longest_transcript)
        throw HttpError(413, "one turn's text may have 1 MiB; commit now and then", nullptr,
                        "too_long");
      item.transcript += event.text;
      Json::Members members{{"delta", event.text}};
      if (session_.includes_logprobs) {
        members.emplace_back("logprobs", logprobs_of(event.tokens));
        item.tokens.insert(item.tokens.end(), event.tokens.begin(), event.tokens.end());
      }
      tell_of_text("delta", event.turn, members);
    } else {
      if (event.kind == done) complete(event, item);
      items_.erase(event.turn);
    }
  }

  void complete(const LiveEvent& event, const Item& item) {
    std::vector<Json> languages;
    if (!event.language.empty()) languages.push_back(Json::object({{"code", event.language}}));
    const double seconds = std::round(1000 * (event.time - item.start)) / 1000;
    Json::Members members{{"transcript", item.transcript},
                          {"usage", Json::object({{"type", "duration"}, {"seconds", seconds}})},
                          {"languages", Json::list(languages)}};
    if (session_.includes_logprobs) members.emplace_back("logprobs", logprobs_of(item.tokens));
    if (!event.warnings.empty()) members.emplace_back("warnings", Json::list(event.warnings));
    tell_of_text("completed", event.turn, members);
    if (!outbox_.is_beta)
      outbox_.tell("conversation.item.done", {{"item", item_of(event.turn, item.transcript)}});
  }

  Json id_of(std::int64_t turn) const { return outbox_.id("item", turn); }

  Json item_of(std::int64_t turn, const std::optional<std::string>& transcript) const {
    const Json content = Json::object({{"type", "input_audio"}, {"transcript", transcript}});
    return Json::object({{"id", id_of(turn)},
                         {"object", "realtime.item"},
                         {"type", "message"},
                         {"status", "completed"},
                         {"role", "user"},
                         {"content", Json::list(std::array{content})}});
  }

  void tell_session(const std::string& what) {
    outbox_.tell((outbox_.is_beta ? "transcription_session." : "session.") + what,
                 {{"session", session_.to_json(call_.own_id, outbox_.is_beta)}});
  }

  void tell_of_text(const std::string& what, std::int64_t turn, Json::Members members) {
    members.insert(members.begin(), {{"item_id", id_of(turn)}, {"content_index", 0}});
    outbox_.tell("conversation.item.input_audio_transcription." + what, members);
  }

  Call& call_;
  Outbox outbox_;
  Responses responses_;
  RealtimeSession session_;
  std::shared_ptr<LiveAudio> audio_;
  Job job_;  // It starts with the first audio, since the model may change until then.
  Wake wake_;

  bool has_sound_ = false;          // Since the client's last commit or clear.
  bool has_unread_commit_ = false;  // Such as one that came while the model was loading.
  std::map<std::int64_t, Item> items_;
  Json last_item_ = Json::written("null");
  bool is_finishing_ = false;
  bool has_heard_all_ = false;
  std::optional<int> ending_;
};

}  // namespace

void check_names(const Call& call, const RealtimeSession& session) {
  const Catalogue& catalogue = call.service.catalogue;
  // A client that only speaks names a model too, though the server may not transcribe.
  if (catalogue.default_of(transcription_kind) != nullptr) catalogue.find_either(session.model);
  if (!session.speech.voice.empty())
    choose_voice(call.service, call.caller, session.speech.voice, session.model);
}

std::unique_ptr<Conversation> make_realtime_conversation(Call& call, RealtimeSession session,
                                                         bool is_beta) {
  check_names(call, session);
  return std::make_unique<RealtimeConversation>(call, std::move(session), is_beta);
}

}  // namespace troupe::server
