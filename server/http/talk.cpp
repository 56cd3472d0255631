#include "server/http/talk.hpp"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/post.hpp>

namespace troupe::server {
namespace {

using boost::system::error_code;

class PlainStream final : public MessageStream {
 public:
  explicit PlainStream(Socket& socket) : socket_(socket) {}

  Async<bool> read(std::string& message) override {
    error_code error;
    message.resize(16 << 10);
    const std::size_t got = co_await socket_.async_read_some(asio::buffer(message), noting(error));
    message.resize(got);
    // `say_goodbye` may be reading too. Only one of two reads sees the end, so cancel the other.
    if (error_code ignored; error) std::ignore = socket_.cancel(ignored);
    co_return !error;
  }

  Async<bool> write(std::string_view message) override {
    error_code error;
    co_await asio::async_write(socket_, asio::buffer(message), noting(error));
    co_return !error;
  }

  /// Closing with input unread would reset the connection, and the client might lose the last
  /// words.
  Async<bool> say_goodbye(int /*code*/) override {
    shutdown(socket_.native_handle(), SHUT_WR);
    std::string dropped;
    // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): it takes the promise for unconstructed.
    for (bool goes_on = true; goes_on;) goes_on = co_await read(dropped);
    co_return true;
  }

 private:
  Socket& socket_;
};

class PlainConnection final : public Connection {
 public:
  PlainConnection(Socket socket, Site& site, std::unique_ptr<Conversation> conversation)
      : site_(site),
        transport_(std::make_shared<Transport>(std::move(socket), nullptr)),
        conversation_(std::move(conversation)),
        talk_(std::make_shared<Talk>(transport_,
                                     std::make_unique<PlainStream>(transport_->socket()), site)),
        place_(site.busy.insert(site.busy.end(), this)) {}

  ~PlainConnection() override { leave_list(); }

  Async<void> run() { return talk_->hold(*conversation_); }
  void fail(const HttpError& error) override { talk_->fail(error); }
  void finish() override { talk_->finish(); }

  void close() override {
    transport_->close();
    talk_->fail(HttpError(503, "the connection was closed"));
    leave_list();
  }

 private:
  void leave_list() {
    if (!std::exchange(is_listed_, false)) return;
    site_.places->give_back(site_.holder_without_key);
    site_.busy.erase(place_);
    if (site_.busy.empty()) site_.on_none_busy();
  }

  Site& site_;
  std::shared_ptr<Transport> transport_;
  std::unique_ptr<Conversation> conversation_;
  std::shared_ptr<Talk> talk_;
  std::list<Connection*>::iterator place_;
  bool is_listed_ = true;
};

}  // namespace

Talk::Talk(std::shared_ptr<Transport> transport, std::unique_ptr<MessageStream> stream, Site& site)
    : transport_(std::move(transport)),
      stream_(std::move(stream)),
      site_(site),
      speakers_bell_(transport_->socket().get_executor()),
      listeners_bell_(transport_->socket().get_executor()),
      watchdog_(transport_->socket().get_executor()) {}

Async<void> Talk::hold(Conversation& conversation) {
  conversation_ = &conversation;
  const std::shared_ptr<void> at_the_end(nullptr, [self = shared_from_this()](void*) {
    self->conversation_ = nullptr;
    self->transport_->close();
    self->listeners_bell_.cancel();
  });
  conversation.open(posting_through(site_.loop_handle, [own = weak_from_this()] {
    if (const auto self = own.lock()) self->speakers_bell_.cancel();
  }));
  if (site_.stopping) conversation.finish();
  const std::function<void()> on_ping_or_pong = [this] {
    note_activity();
    if (conversation_ != nullptr) conversation_->keep_alive();
  };
  const bool is_open = co_await in_time(stream_->open(on_ping_or_pong));
  if (!is_open) co_return;
  asio::co_spawn(transport_->socket().get_executor(), listen(),
                 [self = shared_from_this()](const std::exception_ptr& /*thrown*/) {
                   self->client_has_left_ = true;
                   self->speakers_bell_.cancel();
                 });
  co_await speak();
}

Async<void> Talk::listen() {
  while (conversation_ != nullptr) {
    if (!conversation_->wants_more()) {
      error_code rung;
      listeners_bell_.expires_at(Clock::time_point::max());
      co_await listeners_bell_.async_wait(noting(rung));
      continue;
    }
    std::string message;
    const bool has_come = co_await stream_->read(message);
    if (!has_come || conversation_ == nullptr) co_return;
    note_activity();
    if (!conversation_->ending()) conversation_->take(message);
    speakers_bell_.cancel();
  }
}

// Nothing else runs between checking the conversation and waiting, so no wake-up is missed.
Async<void> Talk::speak() {
  note_activity();
  while (!client_has_left_) {
    const std::optional<std::string> message = conversation_->next();
    listeners_bell_.cancel();
    if (message) {
      const bool is_sent = co_await in_time(stream_->write(*message));
      if (!is_sent) co_return;
      note_activity();
    } else if (const auto code = conversation_->ending()) {
      co_await in_time(stream_->say_goodbye(*code));
      co_return;
    } else if (const auto due = last_active_ + site_.config.idle_timeout / (has_pinged_ ? 1 : 2);
               Clock::now() < due) {
      error_code rung;
      speakers_bell_.expires_at(due);
      co_await speakers_bell_.async_wait(noting(rung));
    } else if (!std::exchange(has_pinged_, true)) {
      // Some clients send nothing at all while their caller is on hold, but they answer a ping.
      const bool is_sent = co_await in_time(stream_->ping());
      if (!is_sent) co_return;
    } else if (conversation_->is_working()) {
      note_activity();
    } else {
      conversation_->fail(HttpError(408, "nothing came within idle_timeout", nullptr, "idle"));
    }
  }
}

void Talk::note_activity() {
  last_active_ = Clock::now();
  has_pinged_ = false;
}

Async<bool> Talk::in_time(Async<bool> wait) {
  watchdog_.expires_after(site_.config.client_timeout);
  watchdog_.async_wait([self = shared_from_this()](auto /*cancelled*/) {
    if (self->watchdog_.expiry() <= Clock::now()) self->transport_->close();
  });
  const bool succeeded = co_await std::move(wait);
  watchdog_.expires_at(Clock::time_point::max());
  co_return succeeded;
}

void Talk::fail(const HttpError& error) {
  if (conversation_ != nullptr) conversation_->fail(error);
  speakers_bell_.cancel();
}

void Talk::finish() {
  if (conversation_ != nullptr) conversation_->finish();
  speakers_bell_.cancel();
}

void converse(Socket socket, Site& site, const OpenConversation& open) {
  error_code gone;
  auto conversation = open(unmapped(socket.remote_endpoint(gone).address()).to_string());
  if (!site.places->take(site.holder_without_key)) return;
  const auto executor = socket.get_executor();
  const auto connection =
      std::make_shared<PlainConnection>(std::move(socket), site, std::move(conversation));
  asio::co_spawn(executor, connection->run(),
                 [connection](const std::exception_ptr& /*thrown*/) { connection->close(); });
}

}  // namespace troupe::server
