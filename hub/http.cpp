#include "hub/http.hpp"

#include <curl/curl.h>

#include <array>
#include <exception>
#include <memory>

#include "base/ascii.hpp"

namespace troupe::hub {
namespace {

using Clock = std::chrono::steady_clock;

constexpr long max_redirects = 10;
constexpr std::size_t max_head_bytes = std::size_t{1} << 20;
constexpr std::size_t least_progress_bytes = 1024;

bool may_pass(CURLcode code) {
  switch (code) {
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_URL_MALFORMAT:
    case CURLE_TOO_MANY_REDIRECTS:
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
      return false;
    default:
      return true;
  }
}

/// One request's way through libcurl, whose callbacks must not throw.
class Transfer {
 public:
  explicit Transfer(const HttpRequest& request) : request_(request) {
    set(CURLOPT_URL, request.url.c_str());
    set(CURLOPT_NOBODY, request.on_body ? 0L : 1L);
    set(CURLOPT_USERAGENT, "troupe");
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_ERRORBUFFER, message_.data());
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_REDIR_PROTOCOLS_STR, request.url.starts_with("https:") ? "https" : "http,https");
    set(CURLOPT_FOLLOWLOCATION, 1L);
    set(CURLOPT_MAXREDIRS, max_redirects);
    if (!request.ca_bundle.empty()) set(CURLOPT_CAINFO, request.ca_bundle.c_str());
    if (request.first_byte > 0)
      set(CURLOPT_RANGE, (std::to_string(request.first_byte) + "-").c_str());

    // Ranges and hashes refer to the file's own bytes.
    add_field("Accept-Encoding: identity");
    // libcurl withholds this field from any other scheme, host or port.
    if (!request.bearer_token.empty()) add_field("Authorization: Bearer " + request.bearer_token);
    set(CURLOPT_HTTPHEADER, fields_.get());

    set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    set(CURLOPT_HEADERFUNCTION, &deliver<&Transfer::take_head_line>);
    set(CURLOPT_HEADERDATA, this);
    set(CURLOPT_WRITEFUNCTION, &deliver<&Transfer::take_body>);
    set(CURLOPT_WRITEDATA, this);
    set(CURLOPT_XFERINFOFUNCTION, &tick);
    set(CURLOPT_XFERINFODATA, this);
    set(CURLOPT_NOPROGRESS, 0L);
  }

  void run() {
    const CURLcode code = curl_easy_perform(handle_.get());
    if (exception_) std::rethrow_exception(exception_);
    if (code == CURLE_OK || declined_) return;
    const std::string cause = message_[0] != '\0' ? message_.data() : curl_easy_strerror(code);
    if (may_pass(code)) throw TransientError(cause);
    throw Error(ErrorCode::model_unavailable, cause);
  }

 private:
  template <class Value>
  void set(CURLoption option, Value value) {
    const CURLcode code = curl_easy_setopt(handle_.get(), option, value);
    if (code != CURLE_OK)
      throw Error(ErrorCode::internal, std::string("libcurl: ") + curl_easy_strerror(code));
  }

  void add_field(const std::string& line) {
    curl_slist* longer = curl_slist_append(fields_.get(), line.c_str());
    if (longer == nullptr) throw std::bad_alloc();
    if (!fields_) fields_.reset(longer);
  }

  /// Runs `step` unless the request is over, and says whether it goes on.
  template <class Step>
  bool guarded(const Step& step) noexcept {
    try {
      if (!exception_ && !declined_) step();
    } catch (...) {
      exception_ = std::current_exception();
    }
    return !exception_ && !declined_;
  }

  template <void (Transfer::*take)(std::string_view)>
  static std::size_t deliver(char* data, std::size_t /*one*/, std::size_t size, void* context) {
    auto& self = *static_cast<Transfer*>(context);
    return self.guarded([&] { (self.*take)({data, size}); }) ? size : CURL_WRITEFUNC_ERROR;
  }

  static int tick(void* context, curl_off_t /*total*/, curl_off_t /*done*/,
                  curl_off_t /*upload_total*/, curl_off_t /*upload_done*/) {
    auto& self = *static_cast<Transfer*>(context);
    return self.guarded([&] { self.keep_watch(); }) ? 0 : 1;
  }

  void take_head_line(std::string_view line) {
    head_bytes_ += line.size();
    if (head_bytes_ > max_head_bytes)
      throw Error(ErrorCode::model_unavailable, "the server's header fields have no end");
    if (line != "\r\n" && line != "\n") return;

    long status = 0;
    curl_easy_getinfo(handle_.get(), CURLINFO_RESPONSE_CODE, &status);
    if (status < 200) return;
    HttpHead head{.status = static_cast<int>(status)};
    curl_header* field = nullptr;
    while ((field = curl_easy_nextheader(handle_.get(), CURLH_HEADER, -1, field)) != nullptr) {
      const std::string name = base::lower_case(field->name);
      const auto [entry, is_new] = head.fields.emplace(name, field->value);
      // Each quota may have a line of its own.
      if (!is_new && name == "ratelimit") entry->second.append(",").append(field->value);
    }
    curl_off_t wait = 0;
    curl_easy_getinfo(handle_.get(), CURLINFO_RETRY_AFTER, &wait);
    if (wait > 0) head.retry_after = std::chrono::seconds(wait);
    declined_ = !request_.on_head(head);
  }

  void take_body(std::string_view bytes) {
    request_.on_body(bytes);
    bytes_since_progress_ += bytes.size();
    if (bytes_since_progress_ < least_progress_bytes) return;
    bytes_since_progress_ = 0;
    last_progress_ = Clock::now();
  }

  void keep_watch() const {
    if (Clock::now() - last_progress_ > request_.stall_timeout)
      throw TransientError("the server stalled for " +
                           std::to_string(request_.stall_timeout.count()) + " ms");
    request_.on_wait();
  }

  const HttpRequest& request_;
  std::array<char, CURL_ERROR_SIZE> message_{};
  std::exception_ptr exception_;
  bool declined_ = false;
  std::size_t head_bytes_ = 0;
  std::size_t bytes_since_progress_ = 0;
  Clock::time_point last_progress_ = Clock::now();
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> fields_{nullptr,
                                                                      &curl_slist_free_all};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle_{curl_easy_init(), &curl_easy_cleanup};
};

}  // namespace

void perform(const HttpRequest& request) {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  if (started != CURLE_OK) throw Error(ErrorCode::internal, "libcurl could not start");
  Transfer(request).run();
}

std::string escape_path(std::string_view path) {
  std::string escaped;
  for (const char c : path) {
    const std::unique_ptr<char, decltype(&curl_free)> text(curl_easy_escape(nullptr, &c, 1),
                                                           &curl_free);
    if (!text) throw std::bad_alloc();
    escaped += c == '/' ? "/" : text.get();
  }
  return escaped;
}

}  // namespace troupe::hub
