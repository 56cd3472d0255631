#include <set>

#include "server/form_handler.hpp"
#include "server/http/syntax.hpp"
#include "server/replies.hpp"
#include "server/routes.hpp"
#include "troupe/voice_recording.hpp"

namespace troupe::server {
namespace {

/// Several minutes of a phone's video, or of WAV at the best quality.
constexpr std::size_t largest_recording = std::size_t{64} << 20;

Json json_of_voice(const OwnVoices::Voice& voice) {
  return Json::object({{"id", voice.name},
                       {"name", voice.name},
                       {"object", "audio.voice"},
                       {"created_at", voice.created_at}});
}

std::vector<float> recording_of(Upload& upload) try {
  return read_voice_recording(upload.descriptor());
} catch (const Error& error) {
  if (error.code() != ErrorCode::invalid_input) throw;
  throw HttpError(400, error.what(), "file", "invalid_input");
}

class VoiceHandler final : public FormHandler {
 public:
  explicit VoiceHandler(Call& call)
      : FormHandler(call, "recording", largest_recording), call_(call) {
    call.service.catalogue.find_cloner("");
  }

 private:
  Work work_for(Form& form) override {
    const std::vector<std::string>& names = form.fields["name"];
    const std::string name(names.size() == 1 ? trimmed(names.front()) : "");
    if (!OwnVoices::is_name(name)) {
      throw HttpError(400,
                      "a voice needs one name, of up to 64 bytes: a letter or a digit, and then "
                      "more of those, spaces, _ and -",
                      "name");
    }
    if (call_.service.catalogue.has_voice(name))
      throw HttpError(409, shown(name) + " is the name of one of the server's voices", "name",
                      "voice_exists");
    return Work([voices = call_.service.own_voices, owner = call_.caller.owner, name,
                 upload = std::move(form.file)] {
      return json_reply(json_of_voice(voices.add(owner, name, recording_of(*upload))));
    });
  }

  const Call& call_;
};

}  // namespace

Handling list_voices(Call& call) {
  return answer_with([&call](const Wake&) {
    std::vector<Json> voices;
    std::set<std::string> ids;
    const auto add = [&](const std::string& id) {
      if (ids.insert(id).second) voices.push_back(Json::object({{"id", id}, {"name", id}}));
    };
    for (const AllowedModel& each : call.service.catalogue.all()) {
      if (each.kind != synthesis_kind) continue;
      add(each.id);
      if (each.names_speaker == nullptr) continue;
      for (const std::string& speaker : call.service.catalogue.facts_of(each).speakers)
        add(each.names_speaker(speaker) ? speaker : each.id + "#" + speaker);
    }
    for (const OwnVoices::Voice& own : call.service.own_voices.list(call.caller.owner))
      voices.push_back(json_of_voice(own));
    return json_reply(Json::object({{"voices", Json::list(voices)}}));
  });
}

Handling add_voice(Call& call) { return std::make_unique<VoiceHandler>(call); }

Handling delete_voice(Call& call) {
  return answer_with([&call](const Wake&) {
    call.service.own_voices.remove(call.caller.owner, call.argument);
    return json_reply(
        Json::object({{"id", call.argument}, {"object", "audio.voice"}, {"deleted", true}}));
  });
}

}  // namespace troupe::server
