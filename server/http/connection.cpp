#include "server/http/connection.hpp"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/post.hpp>

#include "server/http/syntax.hpp"
#include "server/http/talk.hpp"
#include "server/http/wire.hpp"

namespace troupe::server {
namespace {

constexpr std::size_t head_read = 2 << 10;
constexpr std::size_t body_read = 64 << 10;
/// The event loop cannot see a hang-up behind unread bytes, so it is then checked for this often.
constexpr Milliseconds hang_up_check{250};

class HttpConnection final : public Connection,
                             public std::enable_shared_from_this<HttpConnection> {
 public:
  HttpConnection(Socket socket, Site& site)
      : site_(site),
        config_(site.config),
        transport_(std::make_shared<Transport>(std::move(socket), site.tls ? &*site.tls : nullptr)),
        bell_(transport_->socket().get_executor()),
        list_(&site.idle),
        place_(site.idle.insert(site.idle.end(), this)) {}

  ~HttpConnection() override { move_to(nullptr); }

  Async<void> run() {
    bool goes_on = co_await transport_->shake_hands(Clock::now() + config_.client_timeout);
    while (goes_on) goes_on = co_await serve_next();
  }

  void close() override {
    transport_->close();
    if (talk_) talk_->fail(HttpError(503, "the connection was closed"));
    ring();
    move_to(nullptr);
  }

  void fail(const HttpError& error) override {
    failure_ = error;
    if (reads_body_) transport_->stop_reading();
    if (talk_) talk_->fail(error);
    ring();
  }

  void finish() override {
    if (talk_) talk_->finish();
  }

 private:
  void move_to(std::list<Connection*>* list) {
    if (holder_) site_.places->give_back(*holder_);
    holder_.reset();
    if (list_ == nullptr) return;
    list == nullptr ? void(list_->erase(place_)) : list->splice(list->end(), *list_, place_);
    const bool was_busy = std::exchange(list_, list) == &site_.busy;
    if (was_busy && site_.busy.empty()) site_.on_none_busy();
  }

  /// Takes one of `max_connections`, which the next `move_to` gives back.
  void take_place(Holder holder) {
    if (site_.places->take(holder)) {
      holder_ = holder;
      return;
    }
    const std::string limit = "max_connections (" + std::to_string(config_.max_connections) + ")";
    const bool is_full = site_.places->used() == site_.places->limit();
    failure_.emplace(503, is_full ? "all of " + limit + " are busy"
                                  : "other keys are owed the rest of " + limit);
  }

  void ring() {
    rung_ = true;
    bell_.cancel();
  }

  /// Returns whether another request may follow.
  Async<bool> serve_next() {
    const bool has_request = co_await await_request();
    if (!has_request) co_return false;
    RequestReader reader(config_.max_header);
    std::optional<RequestHead> head = co_await read_head(reader);
    if (!head) co_return false;

    move_to(&site_.busy);
    ReplyWriter writer{.is_http11 = reader.is_http11(), .omits_body = head->method == "HEAD"};
    const bool awaits_leave = lower_case(head->header("expect")) == "100-continue";
    // Scripts may close their side as soon as they have asked, and a GET has no work to cancel.
    heeds_hang_up_ = head->method == "POST";
    upgrade_ = head->header("upgrade").empty() ? Headers() : head->headers;
    auto exchange = site_.open(std::move(*head));
    if (!failure_) take_place(exchange->holder());
    bool is_there = true;
    if (!failure_ && exchange->wants_body() && !reader.is_done()) {
      // Not a temporary: GCC 12 destroys an aggregate twice if it is made within a co_await.
      const Reply leave{.status = 100};
      if (awaits_leave) co_await send(writer, leave);
      is_there = co_await read_body(reader, *exchange);
    }
    writer.closes = failure_ || !reader.keeps_alive();
    if (is_there) is_there = co_await answer(writer, *exchange);
    exchange.reset();

    move_to(&site_.idle);
    if (is_there && writer.closes)
      co_await transport_->linger(Clock::now() + config_.client_timeout);
    co_return is_there && !writer.closes && !failure_;
  }

  /// Waits for a request's first byte.
  Async<bool> await_request() {
    const Clock::time_point deadline = Clock::now() + config_.idle_timeout;
    // Some clients end a body with a line end that it does not count.
    while (input_.erase(0, input_.find_first_not_of("\r\n")).empty()) {
      input_.shrink_to_fit();
      const bool has_more = co_await transport_->read(input_, head_read, deadline);
      if (!has_more) co_return false;
    }
    co_return true;
  }

  /// A wrong or late header sets `failure_` and gives an empty head. None if the client has left.
  Async<std::optional<RequestHead>> read_head(RequestReader& reader) {
    const Clock::time_point deadline = Clock::now() + config_.client_timeout;
    std::optional<RequestHead> head;
    try {
      for (head = reader.read_head(input_); !head; head = reader.read_head(input_)) {
        const bool has_more = co_await transport_->read(input_, head_read, deadline);
        if (transport_->has_stopped_reading())
          throw HttpError(408, "the header did not arrive within client_timeout");
        if (!has_more) co_return std::nullopt;
      }
    } catch (const HttpError& error) {
      failure_ = error;
      head.emplace();
    }
    boost::system::error_code gone;
    head->peer = unmapped(transport_->socket().remote_endpoint(gone).address()).to_string();
    head->reached_loopback =
        unmapped(transport_->socket().local_endpoint(gone).address()).is_loopback();
    head->arrival = Clock::now();
    co_return head;
  }

  Clock::time_point deadline_for_more(Clock::time_point start, std::uint64_t received) const {
    const Clock::duration taken = Clock::now() - start;
    if (config_.least_upload_rate == 0) return start + taken + config_.client_timeout;
    const std::chrono::duration<double> earned(static_cast<double>(received) /
                                               static_cast<double>(config_.least_upload_rate));
    return start + (earned < taken ? duration_cast<Clock::duration>(earned) : taken) +
           config_.client_timeout;
  }

  /// Returns whether the client is still there.
  Async<bool> read_body(RequestReader& reader, Exchange& exchange) {
    const Clock::time_point start = Clock::now();
    std::uint64_t received = 0;
    bool has_more = true;
    reads_body_ = true;
    try {
      while (has_more) {
        const std::string bytes = reader.read_body(input_);
        received += bytes.size();
        if (!bytes.empty())
          co_await asio::co_spawn(*site_.disk, hand_over(bytes, exchange), asio::use_awaitable);
        if (reader.is_done() || !exchange.wants_body()) break;
        has_more = co_await transport_->read(input_, body_read, deadline_for_more(start, received));
      }
    } catch (const HttpError& error) {
      failure_ = error;
    }
    reads_body_ = false;
    if (transport_->has_stopped_reading() && !failure_) {
      failure_.emplace(408,
                       "the upload stalled for client_timeout, or fell below least_upload_rate");
    }
    co_return has_more || failure_;
  }

  static Async<void> hand_over(std::string_view bytes, Exchange& exchange) {
    exchange.take(bytes);
    co_return;
  }

  Async<bool> send(ReplyWriter& writer, const Reply& reply) {
    if (!writer.has_begun && site_.stopping) writer.closes = true;
    output_ = writer.bytes_of(reply);
    const Clock::time_point now = Clock::now();
    return transport_->write(output_,
                             std::max(reply.may_be_read_until, now) - now + config_.client_timeout);
  }

  /// Returns whether the whole reply was sent.
  Async<bool> answer(ReplyWriter& writer, Exchange& exchange) {
    const Wake wake = posting_through(site_.loop_handle, [own = weak_from_this()] {
      if (const auto self = own.lock()) self->ring();
    });
    for (Clock::time_point last_sent = Clock::now();;) {
      rung_ = false;
      if (failure_) exchange.fail(*failure_);
      std::optional<Reply> reply = exchange.next(wake);
      const Clock::duration silence = exchange.longest_silence();
      const auto due =
          silence == Clock::duration() ? Clock::time_point::max() : last_sent + silence;
      if (!reply && Clock::now() >= due) reply = exchange.break_silence();
      if (!reply) {
        co_await wait_for_bell(due);
        if (list_ == nullptr || (heeds_hang_up_ && transport_->is_hung_up() && !failure_))
          co_return false;
        continue;
      }
      if (reply->status == 101) {
        auto stream = make_websocket(*transport_, upgrade_, reply->headers, config_.max_message);
        talk_ = std::make_shared<Talk>(transport_, std::move(stream), site_);
        co_await talk_->hold(*exchange.conversation());
      }
      if (talk_ || reply->breaks_off) co_return false;
      const bool is_sent = co_await send(writer, *reply);
      output_ = std::string();
      if (!is_sent || !reply->goes_on) co_return is_sent;
      last_sent = Clock::now();
    }
  }

  Async<void> wait_for_bell(Clock::time_point until) {
    if (rung_) co_return;
    boost::system::error_code error;
    bell_.expires_at(heeds_hang_up_ ? std::min(until, watch_for_hang_up()) : until);
    co_await bell_.async_wait(noting(error));
  }

  /// Arranges for a hang-up to ring the bell. If it cannot, it returns when to check for one.
  Clock::time_point watch_for_hang_up() {
    boost::system::error_code error;
    if (transport_->socket().available(error) > 0) return Clock::now() + hang_up_check;
    if (!std::exchange(watches_socket_, true)) {
      transport_->socket().async_wait(Socket::wait_read, [own = weak_from_this()](auto /*error*/) {
        if (const auto self = own.lock()) {
          self->watches_socket_ = false;
          self->ring();
        }
      });
    }
    return Clock::time_point::max();
  }

  Site& site_;
  const ServerConfig& config_;
  std::shared_ptr<Transport> transport_;
  asio::steady_timer bell_;
  bool rung_ = false;
  bool heeds_hang_up_ = false;
  bool watches_socket_ = false;
  bool reads_body_ = false;
  std::list<Connection*>* list_;  // Null once it is closed.
  std::list<Connection*>::iterator place_;
  std::optional<Holder> holder_;  // While it has a place.
  Headers upgrade_;               // The headers of a request that asks for an upgrade.
  std::shared_ptr<Talk> talk_;
  std::string input_;
  std::string output_;
  std::optional<HttpError> failure_;  // After this, the connection serves no further request.
};

}  // namespace

Wake posting_through(std::shared_ptr<LoopHandle> loop_handle, std::function<void()> work) {
  return [loop_handle = std::move(loop_handle), work = std::move(work)] {
    const std::scoped_lock lock(loop_handle->mutex);
    if (loop_handle->loop != nullptr) asio::post(*loop_handle->loop, work);
  };
}

void serve(Socket socket, Site& site) {
  const auto executor = socket.get_executor();
  const auto connection = std::make_shared<HttpConnection>(std::move(socket), site);
  // Whatever is thrown, as for lack of memory, ends this connection alone.
  asio::co_spawn(executor, connection->run(),
                 [connection](const std::exception_ptr& /*thrown*/) { connection->close(); });
}

}  // namespace troupe::server
