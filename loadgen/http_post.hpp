#pragma once

#include <array>

#include "loadgen/curl_loop.hpp"
#include "loadgen/reply.hpp"

namespace troupe::load {

/// One POST and its reply. Destroying it before it is done closes its connection.
class HttpPost {
 public:
  HttpPost(CurlLoop& loop, const Server& server, const std::string& url);
  ~HttpPost() { loop_.remove(handle()); }

  void add_header(const std::string& line);
  void add_field(const char* name, const std::string& value);
  /// It is read while it is sent, so its size does not matter.
  void add_file(const char* name, const std::filesystem::path& file);
  /// Sends this body instead of a form.
  void set_json(const std::string& body);
  /// With a limit, libcurl gives up after it.
  void send(std::optional<Milliseconds> limit = std::nullopt);

  CURL* handle() const { return handle_.get(); }
  ReplyReader& reply() { return reply_; }
  /// Whether it got as far as a connection.
  bool was_sent() const { return attempts_ > 0; }
  /// Empty for `CURLE_OK`.
  std::string describe(CURLcode code) const;

 private:
  template <class Value>
  void set(CURLoption option, Value value);
  curl_mimepart* add_part(const char* name);

  static std::size_t on_header(char* bytes, std::size_t one, std::size_t count,
                               void* post) noexcept;
  static std::size_t on_body(char* bytes, std::size_t one, std::size_t count, void* post) noexcept;
  static int on_attempt(void* post, char* remote, char* local, int remote_port, int local_port);

  CurlLoop& loop_;
  ReplyReader reply_;
  int attempts_ = 0;
  std::array<char, CURL_ERROR_SIZE> message_{};
  // The handle uses these two until it is gone.
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{nullptr,
                                                                       curl_slist_free_all};
  std::unique_ptr<curl_mime, decltype(&curl_mime_free)> form_{nullptr, curl_mime_free};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle_{curl_easy_init(), curl_easy_cleanup};
};

}  // namespace troupe::load
