#include "server/realtime/conversation.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

#include "config/units.hpp"
#include "server/base64.hpp"
#include "server/http/syntax.hpp"
#include "server/job.hpp"
#include "server/json_fields.hpp"
#include "server/replies.hpp"

namespace troupe::server {
namespace {

namespace json = boost::json;

/// While this many bytes wait for the client to read them, no more of its events are read.
constexpr std::size_t most_unsent_bytes = 256 << 10;
/// Lower than `max_message`, which only sound needs, since settings are kept, copied and echoed.
constexpr std::size_t largest_event_without_sound = 256 << 10;
constexpr std::size_t longest_transcript = 1 << 20;

int close_code_for(const HttpError& error) {
  if (error.code != nullptr && std::string_view(error.code) == "stopped") return 1001;
  if (error.status == 429) return 1013;
  return error.status < 500 ? 1008 : 1011;
}

class RealtimeConversation final : public Conversation {
 public:
  RealtimeConversation(Call& call, RealtimeSession session, bool is_beta)
      : call_(call),
        is_beta_(is_beta),
        session_(std::move(session)),
        model_(&call.service.catalogue.find_model(session_.model)),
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

  bool wants_more() const override { return unsent_bytes_ < most_unsent_bytes; }

  void take(std::string_view bytes) override {
    std::string event_id;
    const auto error = error_of([&] {
      const json::object event = object_in(bytes);
      event_id = text_of(event, "event_id").substr(0, 512);
      const std::string type = text_of(event, "type");
      if (bytes.size() > largest_event_without_sound && type != "input_audio_buffer.append")
        throw HttpError(413, "an event with no audio may have 256 KiB", nullptr, "too_large");
      if (!is_finishing_) obey(type, event);
    });
    if (error)
      tell("error",
           {{"error",
             json_of(*error).with(
                 {{"event_id", event_id.empty() ? std::nullopt : std::optional(event_id)}})}});
  }

  std::optional<std::string> next() override {
    if (const auto error = error_of([&] { read_stream(); })) fail(*error);
    if (unsent_.empty()) return std::nullopt;
    std::string message = std::move(unsent_.front());
    unsent_.pop_front();
    unsent_bytes_ -= message.size();
    return message;
  }

  bool is_working() const override {
    return has_unread_commit_ ||
           std::ranges::any_of(items_, [](const auto& item) { return item.second.is_committed; });
  }

  void finish() override {
    is_finishing_ = true;
    audio_->close();
    if (!job_.has_started()) ending_ = ending_.value_or(1001);
  }

  void fail(const HttpError& error) override {
    if (ending_) return;
    for (const auto& [turn, item] : items_) {
      if (item.is_committed) tell_of_text("failed", turn, {{"error", json_of(error)}});
    }
    tell("error", {{"error", json_of(error)}});
    ending_ = close_code_for(error);
    call_.outcome.note_ending(error);
  }

  std::optional<int> ending() const override { return ending_; }

 private:
  struct Item {
    double start = 0;
    std::string transcript;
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
      tell("input_audio_buffer.cleared", {});
    } else {
      throw HttpError(400, "this server only transcribes, and has no event " + shown(type), "type",
                      "invalid_value");
    }
  }

  void update(const json::object& event, bool is_beta) {
    const json::object* fields = object_at(event, "session");
    if (fields == nullptr) throw HttpError(400, "the event has no session", "session");
    RealtimeSession changed = session_;
    changed.update(*fields);
    const AllowedModel& model = call_.service.catalogue.find_model(changed.model);
    if (job_.has_started()) {
      if (&model != model_)
        throw HttpError(400, "the model cannot change once audio has come", "model");
      require_room(audio_->set_options(changed.options));
    }
    if (changed.format != session_.format) require_room(audio_->set_format(changed.format));
    session_ = std::move(changed);
    model_ = &model;
    is_beta_ = is_beta_ || is_beta;
    tell_session("updated");
  }

  void append(const json::object& event) {
    const auto bytes =
        event.contains("audio") ? bytes_of_base64(text_of(event, "audio")) : std::nullopt;
    if (!bytes) throw HttpError(400, "audio must be base64", "audio");
    if (!job_.has_started())
      job_.start(*model_, {.payload = LiveTranscription{audio_, session_.options}, .stream = true},
                 "", wake_);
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
    while (unsent_.empty() && !ending_) {
      const auto chunk = job_.try_next();
      if (!chunk) return;
      if (const auto* ending = std::get_if<Ending>(&*chunk)) {
        job_.conclude(*ending);
        ending_ = 1001;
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
        tell("input_audio_buffer.speech_started",
             {{"item_id", item_id}, {"audio_start_ms", milliseconds}});
    } else if (event.kind == stopped) {
      item.is_committed = true;
      has_unread_commit_ = false;
      if (event.by_voice)
        tell("input_audio_buffer.speech_stopped",
             {{"item_id", item_id}, {"audio_end_ms", milliseconds}});
      const Json previous = std::exchange(last_item_, id_of(event.turn));
      tell("input_audio_buffer.committed", {{"item_id", item_id}, {"previous_item_id", previous}});
      tell(is_beta_ ? "conversation.item.created" : "conversation.item.added",
           {{"item", item_of(event.turn, std::nullopt)}, {"previous_item_id", previous}});
    } else if (event.kind == text) {
      if (item.transcript.size() + event.text.size() > longest_transcript)
        throw HttpError(413, "one turn's text may have 1 MiB; commit now and then", nullptr,
                        "too_long");
      item.transcript += event.text;
      tell_of_text("delta", event.turn, {{"delta", event.text}});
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
    if (!event.warnings.empty()) members.emplace_back("warnings", Json::list(event.warnings));
    tell_of_text("completed", event.turn, members);
    if (!is_beta_) tell("conversation.item.done", {{"item", item_of(event.turn, item.transcript)}});
  }

  Json id_of(std::int64_t turn) const {
    return "item_" + call_.own_id.substr(4, 16) + "_" + std::to_string(turn);
  }

  Json item_of(std::int64_t turn, const std::optional<std::string>& transcript) const {
    const Json content = Json::object({{"type", "input_audio"}, {"transcript", transcript}});
    return Json::object({{"id", id_of(turn)},
                         {"object", "realtime.item"},
                         {"type", "message"},
                         {"status", "completed"},
                         {"role", "user"},
                         {"content", Json::list(std::array{content})}});
  }

  void tell(const std::string& type, const Json::Members& members) {
    const std::string id = "event_" + call_.own_id.substr(4, 16) + "_" + std::to_string(++events_);
    unsent_.push_back(Json::object({{"type", type}, {"event_id", id}}).with(members).text());
    unsent_bytes_ += unsent_.back().size();
  }

  void tell_session(const std::string& what) {
    tell((is_beta_ ? "transcription_session." : "session.") + what,
         {{"session", session_.to_json(call_.own_id, is_beta_)}});
  }

  void tell_of_text(const std::string& what, std::int64_t turn, Json::Members members) {
    members.insert(members.begin(), {{"item_id", id_of(turn)}, {"content_index", 0}});
    tell("conversation.item.input_audio_transcription." + what, members);
  }

  Call& call_;
  bool is_beta_;
  RealtimeSession session_;
  const AllowedModel* model_;
  std::shared_ptr<LiveAudio> audio_;
  Job job_;  // It starts with the first audio, since the model may change until then.
  Wake wake_;

  bool has_sound_ = false;          // Since the client's last commit or clear.
  bool has_unread_commit_ = false;  // Such as one that came while the model was loading.
  std::map<std::int64_t, Item> items_;
  Json last_item_ = Json::written("null");
  std::deque<std::string> unsent_;
  std::size_t unsent_bytes_ = 0;
  std::int64_t events_ = 0;
  bool is_finishing_ = false;
  std::optional<int> ending_;
};

}  // namespace

std::unique_ptr<Conversation> make_realtime_conversation(Call& call, RealtimeSession session,
                                                         bool is_beta) {
  return std::make_unique<RealtimeConversation>(call, std::move(session), is_beta);
}

}  // namespace troupe::server
