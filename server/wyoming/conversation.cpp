#include "server/wyoming/conversation.hpp"

#include <utility>

#include "server/json_fields.hpp"
#include "server/replies.hpp"
#include "server/wyoming/tasks.hpp"

namespace troupe::server {
namespace {

class WyomingConversation final : public Conversation {
 public:
  WyomingConversation(Service& service, std::string peer)
      : client_{service, std::move(peer)},
        reader_(service.config.max_message, service.config.max_text) {}

  void open(Wake wake) override { client_.wake = std::move(wake); }
  bool wants_more() const override { return is_over_ || has_read_all_; }

  void take(std::string_view bytes) override {
    reader_.take(bytes);
    has_read_all_ = false;
  }

  std::optional<std::string> next() override {
    if (const auto error = error_of([&] { advance(); })) fail(*error);
    if (unsent_.empty()) return std::nullopt;
    return std::exchange(unsent_, {});
  }

  bool is_working() const override { return task_ && (task_->has_all_input() || waiting_); }

  void finish() override {
    is_finishing_ = true;
    if (task_) task_->end_input();
  }

  /// A client that waits for a reply may not know the error, so the connection closes too.
  void fail(const HttpError& error) override {
    if (std::exchange(is_over_, true)) return;
    if (task_) task_->note(error);
    task_.reset();
    unsent_ += wyoming_frame(
        "error",
        {{"text", error.what()}, {"code", error.code != nullptr ? error.code : "invalid_input"}});
  }

  std::optional<int> ending() const override {
    return is_over_ ? std::optional(1000) : std::nullopt;
  }

 private:
  /// Runs until there is something to send, or something to wait for.
  void advance() {
    while (!is_over_ && unsent_.empty()) {
      if (task_) unsent_ = task_->next();
      if (task_ && task_->is_done()) task_.reset();
      if (is_finishing_ && !task_) is_over_ = true;
      if (is_over_ || !unsent_.empty()) return;
      if (!waiting_) waiting_ = reader_.next();
      has_read_all_ = !waiting_;
      if (!waiting_ || !obey(*waiting_)) return;
      waiting_.reset();
    }
  }

  /// Returns false if the event must wait.
  bool obey(const WyomingEvent& event) {
    const std::string& type = event.type;
    const bool is_sound = type.starts_with("audio-");
    if (type == "describe") {
      unsent_ = wyoming_info(client_.service);
    } else if (type == "ping") {
      unsent_ =
          wyoming_frame("pong", event.data.contains("text") && !event.data.at("text").is_null()
                                    ? Json::Members{{"text", text_of(event.data, "text")}}
                                    : Json::Members());
    } else if (type == "transcribe") {
      settings_ = event.data;
    } else if (is_sound || type.starts_with("synthesize")) {
      if (task_ && task_->has_all_input()) return is_finishing_;
      if (!task_ && is_sound) task_ = make_recognition(client_, std::exchange(settings_, {}));
      if (!task_ && (type == "synthesize" || type == "synthesize-start"))
        task_ = make_synthesis(client_, event);
      if (task_) return task_->take(event);
    }
    return true;
  }

  WyomingClient client_;
  WyomingReader reader_;
  bool has_read_all_ = true;
  std::optional<WyomingEvent> waiting_;
  boost::json::object settings_;  // For the next recognition.
  std::unique_ptr<WyomingTask> task_;
  std::string unsent_;
  bool is_finishing_ = false;
  bool is_over_ = false;
};

}  // namespace

std::unique_ptr<Conversation> open_wyoming(Service& service, std::string peer) {
  return std::make_unique<WyomingConversation>(service, std::move(peer));
}

}  // namespace troupe::server
