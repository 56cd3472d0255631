#pragma once

#include <memory>

#include "server/http/message.hpp"

// HTTP/1.1 as bytes. Nothing here touches a socket.
namespace troupe::server {

/// Reads one request with Beast. Its members throw `HttpError` for one that is not well formed.
class RequestReader {
 public:
  explicit RequestReader(std::size_t max_header);
  ~RequestReader();

  // Each takes what it can use from the front of `input`.

  /// Nothing until the header is whole.
  std::optional<RequestHead> read_head(std::string& input);
  /// The next bytes of the body, without the framing of its chunks.
  std::string read_body(std::string& input);

  bool is_done() const;
  bool keeps_alive() const;
  /// An older client knows neither chunks nor interim replies.
  bool is_http11() const;

 private:
  struct Parser;
  std::unique_ptr<Parser> parser_;
};

/// Turns the parts of one reply into bytes.
struct ReplyWriter {
  bool is_http11 = true;
  bool omits_body = false;
  bool closes = false;
  bool has_begun = false;

  std::string bytes_of(const Reply& reply);
};

}  // namespace troupe::server
