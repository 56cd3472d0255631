#include "troupe/runtime.hpp"

#include <caf/send.hpp>

#include "actors/core.hpp"
#include "actors/error_from.hpp"
#include "actors/intake.hpp"
#include "actors/readers.hpp"
#include "config/validate.hpp"

namespace troupe {
namespace {

using namespace actors;
using Action = ManageModel::Action;

std::shared_ptr<Channel> submit_to(Core& core, Request request, Channel::OnReady on_ready,
                                   Core::Reader reader) {
  auto endpoint = core.endpoint_for(request.kind);
  auto submission =
      accept(std::move(request), std::move(endpoint), core.environment()->executors->now());
  std::string id = submission->request.id;
  return core.admit(std::move(submission), std::move(id), std::move(on_ready), reader);
}

template <class Message, class... Fields>
auto ask(const Core& core, Runtime::OnReady on_ready, Fields... fields) {
  auto report =
      std::make_shared<typename decltype(Message::report)::element_type>(std::move(on_ready));
  auto future = report->future();
  caf::anon_send(core.supervisor(), Message{std::move(fields)..., std::move(report)});
  return future;
}

/// Is done once the last of its parts has let go of it, with the first error among them.
struct AwaitedParts {
  explicit AwaitedParts(Runtime::OnReady on_ready) : whole(std::move(on_ready)) {}
  ~AwaitedParts() {
    whole.settle(error_from([&] {
      for (std::future<void>& part : parts) part.get();
    }));
  }

  Awaited whole;
  std::vector<std::future<void>> parts;
};

std::future<void> manage(Core& core, Action action, const std::string& kind,
                         const std::string& model, Runtime::OnReady on_ready) {
  const auto endpoint = core.endpoint_for(kind);
  const std::vector<std::string> models = endpoint->adapter->models_behind(model);
  if (models.size() == 1 || action == Action::load)
    return core.manage(action, {endpoint, models.at(0)}, std::move(on_ready));
  const auto all = std::make_shared<AwaitedParts>(std::move(on_ready));
  for (const std::string& name : models) {
    all->parts.push_back(
        core.manage(std::exchange(action, Action::unload), {endpoint, name}, [all] {}));
  }
  return all->whole.future();
}

}  // namespace

Handle::Handle(std::shared_ptr<Channel> channel) : channel_(std::move(channel)) {}

Handle& Handle::operator=(Handle&& other) noexcept {
  const Handle replaced(std::exchange(channel_, std::move(other.channel_)));
  return *this;
}

Handle::~Handle() {
  if (channel_ && !channel_->is_ending()) cancel();
}

const RequestContext& Handle::context() const { return channel_->context(); }
Chunk Handle::next() { return channel_->pop(); }
std::optional<Chunk> Handle::try_next() { return channel_->try_pop(); }
void Handle::cancel() { channel_->cancel(); }

Runtime::Runtime(const RuntimeConfig& config) : Runtime(Host(), config) {}

Runtime::Runtime(const Host& host, const RuntimeConfig& config) {
  config::validate(config);
  if (const auto error = error_from([&] { core_ = std::make_unique<Core>(host, config); }))
    throw Error(*error);
}

Runtime::~Runtime() { stop(); }

void Runtime::add_adapter(const std::string& kind, std::shared_ptr<Adapter> adapter) {
  core_->add_adapter(kind, std::move(adapter));
}

Handle Runtime::submit(Request request, std::function<void()> on_ready) {
  Channel::OnReady notify;
  if (on_ready) notify = [on_ready = std::move(on_ready)](Channel&) { on_ready(); };
  return Handle(submit_to(*core_, std::move(request), std::move(notify), Core::Reader::handle));
}

RequestContext Runtime::submit_with_callback(Request request, std::function<void(Chunk)> on_chunk) {
  const Environment& environment = *core_->environment();
  auto reader = read_to_callback(std::move(on_chunk), environment.callbacks,
                                 environment.callbacks_in_use->acquire());
  return submit_to(*core_, std::move(request), std::move(reader), Core::Reader::callback)
      ->context();
}

std::future<Reply> Runtime::submit_for_reply(Request request) {
  std::promise<Reply> promise;
  auto future = promise.get_future();
  submit_to(*core_, std::move(request), read_to_promise(std::move(promise)), Core::Reader::future);
  return future;
}

void Runtime::cancel(const std::string& request_id) {
  caf::anon_send(core_->supervisor(), CancelById{request_id});
}

std::future<void> Runtime::load(const std::string& kind, const std::string& model,
                                OnReady on_ready) {
  return manage(*core_, Action::load, kind, model, std::move(on_ready));
}

std::future<void> Runtime::reload(const std::string& kind, const std::string& model,
                                  OnReady on_ready) {
  return manage(*core_, Action::reload, kind, model, std::move(on_ready));
}

std::future<void> Runtime::unload(const std::string& kind, const std::string& model,
                                  OnReady on_ready) {
  return manage(*core_, Action::unload, kind, model, std::move(on_ready));
}

std::future<State> Runtime::state(OnReady on_ready) {
  return ask<ReportState>(*core_, std::move(on_ready));
}

std::future<Timeline> Runtime::timeline(OnReady on_ready) {
  return ask<ReportTimeline>(*core_, std::move(on_ready));
}

std::future<std::vector<RequestRecord>> Runtime::records(std::vector<std::string> request_ids,
                                                         OnReady on_ready) {
  return ask<ReportRecords>(*core_, std::move(on_ready), std::move(request_ids));
}

void Runtime::annotate(const std::string& request_id, Annotation annotation) {
  caf::anon_send(core_->supervisor(), Annotate{request_id, std::move(annotation)});
}

void Runtime::begin_stop(Milliseconds drain) { core_->begin_stop(drain); }
void Runtime::stop(Milliseconds drain) { core_->stop(drain); }

}  // namespace troupe
