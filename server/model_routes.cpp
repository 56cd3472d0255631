#include "server/model_status.hpp"
#include "server/replies.hpp"
#include "server/routes.hpp"
#include "troupe/transcription.hpp"

namespace troupe::server {
namespace {

Json json_of(const AllowedModel& model, std::string_view status, const Service& service) {
  const std::size_t slash = model.id.find('/');
  return Json::object(
      {{"id", model.id},
       {"object", "model"},
       {"created", service.started_at},
       {"owned_by", slash == std::string::npos ? "operator" : model.id.substr(0, slash)},
       {"status", status},
       {"default", model.is_default},
       {"task", model.kind}});
}

using Action = std::future<void> (Runtime::*)(const std::string&, const std::string&,
                                              Runtime::OnReady);

Handling manage(Call& call, Action action, std::string_view status_after) {
  Service& service = call.service;
  service.require_running();
  const AllowedModel& model = service.catalogue.find_either(call.argument);
  return answer_when_ready(
      [&service, &model, action](const Wake& wake) {
        return std::invoke(action, service.runtime, model.kind, model.name, wake);
      },
      [&service, &model, status_after](std::future<void>& done) {
        done.get();
        service.catalogue.forget_facts(model);
        if (&model == &service.catalogue.all().front())
          service.offers_default = status_after == "ready";
        return json_reply(json_of(model, status_after, service));
      });
}

}  // namespace

Handling list_models(Call& call) {
  return answer_from_state(call, [&service = call.service](const State& state) {
    const auto describe = [&](const AllowedModel& model) {
      return json_of(model, status_of(model, state), service);
    };
    return json_reply(Json::object(
        {{"object", "list"}, {"data", Json::list(service.catalogue.all(), describe)}}));
  });
}

Handling show_model(Call& call) {
  const AllowedModel& model = call.service.catalogue.find_either(call.argument);
  return answer_from_state(call, [&](const State& state) {
    return json_reply(json_of(model, status_of(model, state), call.service));
  });
}

Handling load_model(Call& call) { return manage(call, &Runtime::load, "ready"); }
Handling reload_model(Call& call) { return manage(call, &Runtime::reload, "ready"); }
Handling unload_model(Call& call) { return manage(call, &Runtime::unload, "unloaded"); }

Handling list_audio_models(Call& call) {
  return answer_with([&call](const Wake&) {
    const auto model = [](const AllowedModel& each) {
      return Json::object({{"id", each.id}, {"name", each.id}, {"task", each.kind}});
    };
    const auto language = [](const std::string& code) {
      return Json::object({{"code", code}, {"name", language_name(code)}});
    };
    return json_reply(Json::object({{"models", Json::list(call.service.catalogue.all(), model)},
                                    {"languages", Json::list(language_codes(), language)}}));
  });
}

}  // namespace troupe::server
