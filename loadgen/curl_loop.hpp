#pragma once

#include <curl/curl.h>

#include "base/descriptor.hpp"
#include "loadgen/target.hpp"

namespace troupe::load {

/// Moves any number of libcurl's transfers along on one thread. It is told by epoll which sockets
/// are ready, so a pass costs nothing for those that are not.
class CurlLoop {
 public:
  struct Done {
    CURL* handle;
    CURLcode code;
  };

  /// Keeps up to so many connections open for later transfers.
  explicit CurlLoop(long connections);
  ~CurlLoop();

  void add(CURL* handle);
  /// Closes its connection if it is not done.
  void remove(CURL* handle);
  /// Returns at that time, or once `advance` has work to do.
  void wait(TimePoint until) const;
  /// Does what can be done without waiting.
  std::vector<Done> advance();

 private:
  static int watch_socket(CURL* handle, curl_socket_t socket, int what, void* loop, void* unused);
  static int set_timer(CURLM* multi, long ms, void* loop);

  Descriptor epoll_;
  CURLM* multi_ = nullptr;
  TimePoint timer_ = TimePoint::max();
};

}  // namespace troupe::load
