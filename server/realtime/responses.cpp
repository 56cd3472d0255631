#include "server/realtime/responses.hpp"

#include <boost/json/serialize.hpp>
#include <cmath>

#include "base/utf8.hpp"
#include "config/units.hpp"
#include "server/base64.hpp"
#include "server/field_values.hpp"
#include "server/json_fields.hpp"
#include "server/voice_choice.hpp"

namespace troupe::server {
namespace {

namespace json = boost::json;

/// Clients limit the size of a message, commonly to 1 MiB.
constexpr std::size_t largest_delta = 48 << 10;

Json null() { return Json::written("null"); }

const json::array& objects_at(const json::object& fields, const char* name) {
  const json::value* list = fields.if_contains(name);
  if (list == nullptr || !list->is_array() ||
      !std::ranges::all_of(list->get_array(), &json::value::is_object))
    throw HttpError(400, std::string(name) + " must be a list of objects", name);
  return list->get_array();
}

/// Each part becomes a paragraph. What a system message says is not meant to be heard.
std::string text_of_message(const json::object& item) {
  if (const std::string type = text_of(item, "type"); !type.empty())
    choice_of("item.type", type, {"message"});
  std::string text;
  if (text_of(item, "role") == "system") return text;
  for (const json::value& part : objects_at(item, "content")) {
    choice_of("content.type", text_of(part.get_object(), "type"),
              {"input_text", "output_text", "text"});
    text += text_of(part.get_object(), "text") + "\n\n";
  }
  return text;
}

SynthesisOptions options_of(const SpeechSettings& settings, const std::string& speaker) {
  using enum PcmFormat::Encoding;
  const PcmFormat::Encoding encoding = settings.format.encoding;
  const SoundFormat g711 = encoding == mu_law ? SoundFormat::mu_law : SoundFormat::a_law;
  return {.speaker = speaker,
          .speed = settings.speed,
          .format = encoding == pcm16 ? SoundFormat::pcm : g711,
          .sample_rate = settings.format.rate};
}

}  // namespace

bool Responses::obey(const std::string& type, const json::object& event,
                     const RealtimeSession& session) {
  if (type == "response.create") {
    create(event, session);
  } else if (type == "response.cancel") {
    cancel(text_of(event, "response_id"));
  } else if (type == "conversation.item.create") {
    add_item(event);
  } else if (type == "conversation.item.truncate") {
    // Clients send this when they stop playing. No history is kept, so there is nothing to cut.
    const int milliseconds = number_of("audio_end_ms", text_of(event, "audio_end_ms"), 0,
                                       std::numeric_limits<int>::max(), "a whole number from 0 up");
    outbox_.tell("conversation.item.truncated", {{"item_id", text_of(event, "item_id")},
                                                 {"content_index", 0},
                                                 {"audio_end_ms", milliseconds}});
  } else {
    return false;
  }
  return true;
}

void Responses::add_item(const json::object& event) {
  const json::object* given = object_at(event, "item");
  if (given == nullptr) throw HttpError(400, "the event has no item", "item");
  const std::string text = text_of_message(*given);
  require_room(text.size());
  json::object item = *given;
  if (text_of(item, "id").empty()) item["id"] = outbox_.id("msg", ++made_);
  item["status"] = "completed";
  unspoken_ += text;
  const Json::Members members{{"item", Json::written(serialize(item))}};
  if (outbox_.is_beta) return outbox_.tell("conversation.item.created", members);
  outbox_.tell("conversation.item.added", members);
  outbox_.tell("conversation.item.done", members);
}

void Responses::create(const json::object& event, const RealtimeSession& session) {
  const json::object none;
  const json::object* given = object_at(event, "response");
  const json::object& fields = given != nullptr ? *given : none;
  SpeechSettings settings = session.speech;
  settings.update(fields);
  const auto [voice, speaker, recording] =
      choose_voice(call_.service, call_.caller, settings.voice, session.model);

  const bool has_input = fields.contains("input") && !fields.at("input").is_null();
  std::string text = has_input ? "" : unspoken_;
  if (has_input) {
    for (const json::value& item : objects_at(fields, "input"))
      text += text_of_message(item.get_object());
  }
  text.erase(text.find_last_not_of(" \t\r\n") + 1);
  if (text.empty()) {
    throw HttpError(400,
                    "response.create has no text to speak. This server has no language model: give "
                    "the text in response.input, or first with conversation.item.create",
                    "response.input");
  }
  const json::object* own_metadata = object_at(fields, "metadata");
  const Json metadata = own_metadata != nullptr ? Json::written(serialize(*own_metadata)) : null();
  const bool is_out_of_band = text_of(fields, "conversation") == "none";
  require_room((has_input ? text.size() : 0) + metadata.text().size());
  if (!has_input) unspoken_.clear();

  ++made_;
  const Response& response = responses_.emplace_back(
      Response{outbox_.id("resp", made_),
               outbox_.id("msg", made_),
               metadata,
               is_out_of_band,
               &voice,
               {std::move(text), options_of(settings, speaker), recording}});
  outbox_.tell("response.created", {{"response", Json::object({{"id", response.id},
                                                               {"object", "realtime.response"},
                                                               {"status", "in_progress"},
                                                               {"output", Json::written("[]")},
                                                               {"metadata", metadata}})}});
}

void Responses::require_room(std::size_t bytes) const {
  if (responses_.size() == most_waiting)
    throw HttpError(429, "1024 responses wait to be spoken", nullptr, "overloaded");
  bytes += unspoken_.size();
  for (const Response& each : responses_)
    bytes += each.synthesis.text.size() + each.metadata.text().size();
  const std::size_t limit = call_.service.config.max_text;
  if (bytes <= limit) return;
  throw HttpError(413,
                  "the text that waits to be spoken would be larger than max_text (" +
                      config::size_text(limit) + ")",
                  nullptr, "too_large");
}

/// With no id, all are cancelled.
void Responses::cancel(const std::string& id) {
  const std::size_t before = responses_.size();
  for (auto each = responses_.begin(); each != responses_.end();)
    each = id.empty() || each->id == id ? end_as_cancelled(each, "client_cancelled") : each + 1;
  if (responses_.size() == before)
    throw HttpError(400, "no such response is under way", nullptr, "response_cancel_not_active");
}

void Responses::interrupt() {
  for (auto each = responses_.begin(); each != responses_.end();)
    each = each->is_out_of_band ? each + 1 : end_as_cancelled(each, "turn_detected");
}

void Responses::fail(const HttpError& error) {
  while (!responses_.empty()) end_as_failed(responses_.begin(), error);
}

void Responses::advance(const Wake& wake) {
  for (bool waits = false; !waits && outbox_.empty() && !responses_.empty();) {
    Response& response = responses_.front();
    const auto error = error_of([&] {
      if (!response.request) return start(response, wake);
      if (const auto data = response.request->next())
        return send_sound(response, std::any_cast<const Sound&>(*data));
      waits = !response.request->is_done();
      if (!waits) end_as_spoken(responses_.begin());
    });
    if (error) end_as_failed(responses_.begin(), *error);
  }
}

void Responses::start(Response& response, const Wake& wake) {
  response.request = std::make_unique<InnerRequest>(call_, "response.create");
  tell_of_item(response, "response.output_item.added", item_of(response, "in_progress", false));
  tell_of_part(response, "response.content_part.added",
               {{"part", Json::object({{"type", "audio"}, {"transcript", ""}})}});
  tell_of_part(response, audio_event("_transcript.delta"), {{"delta", response.synthesis.text}});
  response.request->job().start(*response.voice, {.payload = response.synthesis, .stream = true},
                                "", wake);
}

void Responses::send_sound(Response& response, const Sound& sound) {
  response.request->job().count_sound(sound);
  response.seconds += sound.seconds;
  response.was_stopped = response.was_stopped || !sound.warnings.empty();
  for (std::size_t sent = 0; sent < sound.bytes.size(); sent += largest_delta) {
    tell_of_part(response, audio_event(".delta"),
                 {{"delta", base64_of(std::string_view(sound.bytes).substr(sent, largest_delta))}});
  }
}

Responses::Place Responses::end_as_spoken(const Place& response) {
  if (!response->was_stopped) return end(response, "completed", null());
  return end(response, "incomplete",
             Json::object({{"type", "incomplete"}, {"reason", "max_output_tokens"}}));
}

Responses::Place Responses::end_as_cancelled(const Place& response, const char* reason) {
  if (response->request)
    response->request->note(HttpError(client_closed_request, reason, nullptr, "cancelled"));
  return end(response, "cancelled", Json::object({{"type", "cancelled"}, {"reason", reason}}));
}

Responses::Place Responses::end_as_failed(const Place& response, const HttpError& error) {
  if (response->request) response->request->note(error);
  return end(response, "failed", Json::object({{"type", "failed"}, {"error", json_of(error)}}));
}

Responses::Place Responses::end(const Place& response, const char* status, const Json& details) {
  const std::string& text = response->synthesis.text;
  std::vector<Json> output;
  if (response->request) {
    const bool is_whole = response->request->is_done();
    output.push_back(item_of(*response, is_whole ? "completed" : "incomplete", true));
    tell_of_part(*response, audio_event(".done"), {});
    tell_of_part(*response, audio_event("_transcript.done"), {{"transcript", text}});
    tell_of_part(*response, "response.content_part.done",
                 {{"part", Json::object({{"type", "audio"}, {"transcript", text}})}});
    tell_of_item(*response, "response.output_item.done", output.front());
  }
  // A voice has no tokens, so these are characters and seconds.
  const auto characters = static_cast<std::int64_t>(base::count_characters(text));
  const auto seconds = static_cast<std::int64_t>(std::ceil(response->seconds));
  const Json usage = Json::object({{"input_tokens", characters},
                                   {"output_tokens", seconds},
                                   {"total_tokens", characters + seconds}});
  outbox_.tell("response.done", {{"response", Json::object({{"id", response->id},
                                                            {"object", "realtime.response"},
                                                            {"status", status},
                                                            {"status_details", details},
                                                            {"output", Json::list(output)},
                                                            {"usage", usage},
                                                            {"metadata", response->metadata}})}});
  return responses_.erase(response);
}

void Responses::tell_of_part(const Response& response, const std::string& type,
                             Json::Members members) {
  members.insert(members.begin(), {{"response_id", response.id},
                                   {"item_id", response.item_id},
                                   {"output_index", 0},
                                   {"content_index", 0}});
  outbox_.tell(type, members);
}

void Responses::tell_of_item(const Response& response, const std::string& type, const Json& item) {
  outbox_.tell(type, {{"response_id", response.id}, {"output_index", 0}, {"item", item}});
}

std::string Responses::audio_event(const char* ending) const {
  return std::string(outbox_.is_beta ? "response.audio" : "response.output_audio") + ending;
}

Json Responses::item_of(const Response& response, const char* status, bool has_content) const {
  std::vector<Json> content;
  if (has_content) {
    content.push_back(Json::object({{"type", outbox_.is_beta ? "audio" : "output_audio"},
                                    {"transcript", response.synthesis.text}}));
  }
  return Json::object({{"id", response.item_id},
                       {"object", "realtime.item"},
                       {"type", "message"},
                       {"status", status},
                       {"role", "assistant"},
                       {"content", Json::list(content)}});
}

}  // namespace troupe::server
