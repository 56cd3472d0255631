#include "troupe/server.hpp"

#include "config/validate.hpp"
#include "server/http/listener.hpp"
#include "server/replies.hpp"
#include "server/routes.hpp"
#include "server/wyoming/conversation.hpp"
#include "troupe/synthesis.hpp"

namespace troupe {

struct Server::Parts {
  Parts(Runtime& runtime, const std::string& default_model, const ServerConfig& config, Log log)
      : service{runtime, config, std::move(log), {default_model, config}},
        listener(
            config, service.access.holders(),
            [this](server::RequestHead head) { return open_exchange(service, std::move(head)); },
            [this](std::string peer) { return open_wyoming(service, std::move(peer)); }) {
    service.connections = [this] { return listener.connections(); };
    service.run_aside = [this](std::function<void()> work) { listener.run_aside(std::move(work)); };
  }

  /// Calls `then` on the serving thread, or stops the server if the model cannot load.
  void load_first(const server::AllowedModel& model, const std::function<void()>& then) {
    std::future<void>& loaded = loads.emplace_back();
    loaded = service.runtime.load(
        model.kind, model.name,
        listener.on_serving_thread([this, &loaded, then] { note_load(loaded, then); }));
  }

  void note_load(std::future<void>& loaded, const std::function<void()>& then) {
    try {
      loaded.get();
      then();
    } catch (const Error& error) {
      failure = error;
      service.stopping = true;
      listener.stop_now(server::http_error(error));
    }
  }

  void stop() {
    const server::HttpError error(503, "the server stopped before the request was done", nullptr,
                                  "stopped");
    if (std::exchange(service.stopping, true)) return listener.stop_now(error);
    listener.stop_after(service.config.drain, error);
  }

  server::Service service;
  server::Listener listener;
  std::list<std::future<void>> loads;
  std::optional<Error> failure;
};

Server::Server(Runtime& runtime, const std::string& default_model, const ServerConfig& config,
               Log log) {
  config::validate(config);
  parts_ = std::make_unique<Parts>(runtime, default_model, config, std::move(log));
}

Server::~Server() = default;

std::string Server::url() const { return parts_->listener.url(); }

std::string Server::wyoming_address() const { return parts_->listener.wyoming_address(); }

void Server::run() {
  Parts& parts = *parts_;
  server::Service& service = parts.service;
  parts.load_first(service.catalogue.all().front(), [&service] { service.offers_default = true; });
  const server::AllowedModel* voice = service.catalogue.default_of(synthesis_kind);
  if (voice != nullptr && voice != &service.catalogue.all().front() &&
      service.config.preloads_voice) {
    service.awaits_voice = true;
    parts.load_first(*voice, [&service] { service.awaits_voice = false; });
  }
  parts.listener.run();
  if (parts.failure) throw Error(*parts.failure);
}

void Server::stop() {
  parts_->listener.on_serving_thread([&parts = *parts_] { parts.stop(); })();
}

}  // namespace troupe
