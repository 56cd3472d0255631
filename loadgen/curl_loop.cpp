#include "loadgen/curl_loop.hpp"

#include <poll.h>
#include <sys/epoll.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <span>
#include <system_error>

namespace troupe::load {
namespace {

constexpr int sockets_in_a_pass = 256;

void check_multi(CURLMcode code) {
  if (code != CURLM_OK)
    throw Error(ErrorCode::internal, std::string("libcurl: ") + curl_multi_strerror(code));
}

int actions_for(std::uint32_t events) {
  return ((events & (EPOLLIN | EPOLLHUP)) != 0 ? CURL_CSELECT_IN : 0) |
         ((events & EPOLLOUT) != 0 ? CURL_CSELECT_OUT : 0) |
         ((events & EPOLLERR) != 0 ? CURL_CSELECT_IN | CURL_CSELECT_OUT : 0);
}

}  // namespace

CurlLoop::CurlLoop(long connections) : epoll_(epoll_create1(EPOLL_CLOEXEC)) {
  if (!epoll_.is_open()) throw std::system_error(errno, std::generic_category(), "epoll_create1");
  multi_ = curl_multi_init();
  if (multi_ == nullptr) throw std::bad_alloc();
  curl_multi_setopt(multi_, CURLMOPT_SOCKETFUNCTION, &watch_socket);
  curl_multi_setopt(multi_, CURLMOPT_SOCKETDATA, this);
  curl_multi_setopt(multi_, CURLMOPT_TIMERFUNCTION, &set_timer);
  curl_multi_setopt(multi_, CURLMOPT_TIMERDATA, this);
  curl_multi_setopt(multi_, CURLMOPT_MAXCONNECTS, connections);
  curl_multi_setopt(multi_, CURLMOPT_PIPELINING, CURLPIPE_NOTHING);
}

CurlLoop::~CurlLoop() { curl_multi_cleanup(multi_); }

void CurlLoop::add(CURL* handle) { check_multi(curl_multi_add_handle(multi_, handle)); }

void CurlLoop::remove(CURL* handle) { curl_multi_remove_handle(multi_, handle); }

void CurlLoop::wait(TimePoint until) const {
  // epoll_wait counts in milliseconds, which would make every send late.
  const std::int64_t ns = std::chrono::nanoseconds(std::min(until, timer_) - Clock::now()).count();
  if (ns <= 0) return;
  const timespec timeout{ns / std::nano::den, ns % std::nano::den};
  pollfd any_socket{.fd = epoll_.get(), .events = POLLIN};
  ppoll(&any_socket, 1, &timeout, nullptr);
}

std::vector<CurlLoop::Done> CurlLoop::advance() {
  int running = 0;
  std::array<epoll_event, sockets_in_a_pass> events;
  const int ready = epoll_wait(epoll_.get(), events.data(), sockets_in_a_pass, 0);
  for (const epoll_event& event : std::span(events).first(std::max(ready, 0)))
    check_multi(
        curl_multi_socket_action(multi_, event.data.fd, actions_for(event.events), &running));
  if (timer_ <= Clock::now()) {
    timer_ = TimePoint::max();
    check_multi(curl_multi_socket_action(multi_, CURL_SOCKET_TIMEOUT, 0, &running));
    // libcurl does not set the timer again if its next time is the one that it gave last.
    long ms = -1;
    check_multi(curl_multi_timeout(multi_, &ms));
    set_timer(multi_, ms, this);
  }
  std::vector<Done> done;
  int queued = 0;
  while (const CURLMsg* message = curl_multi_info_read(multi_, &queued))
    done.push_back({message->easy_handle, message->data.result});
  return done;
}

int CurlLoop::watch_socket(CURL* /*handle*/, curl_socket_t socket, int what, void* loop,
                           void* /*unused*/) {
  const int epoll = static_cast<CurlLoop*>(loop)->epoll_.get();
  if (what == CURL_POLL_REMOVE) {
    epoll_ctl(epoll, EPOLL_CTL_DEL, socket, nullptr);  // It may be closed already.
    return 0;
  }
  epoll_event event{
      .events = (what != CURL_POLL_OUT ? EPOLLIN : 0U) | (what != CURL_POLL_IN ? EPOLLOUT : 0U),
      .data = {.fd = socket}};
  if (epoll_ctl(epoll, EPOLL_CTL_MOD, socket, &event) == 0) return 0;
  return epoll_ctl(epoll, EPOLL_CTL_ADD, socket, &event);
}

int CurlLoop::set_timer(CURLM* /*multi*/, long ms, void* loop) {
  static_cast<CurlLoop*>(loop)->timer_ =
      ms < 0 ? TimePoint::max() : Clock::now() + Milliseconds(ms);
  return 0;
}

}  // namespace troupe::load
