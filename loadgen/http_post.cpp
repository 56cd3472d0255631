#include "loadgen/http_post.hpp"

#include "loadgen/texts.hpp"

namespace troupe::load {
namespace {

constexpr long connect_limit_seconds = 20;

void check_easy(CURLcode code) {
  if (code != CURLE_OK)
    throw Error(ErrorCode::internal, std::string("libcurl: ") + curl_easy_strerror(code));
}

}  // namespace

template <class Value>
void HttpPost::set(CURLoption option, Value value) {
  check_easy(curl_easy_setopt(handle(), option, value));
}

HttpPost::HttpPost(CurlLoop& loop, const Server& server, const std::string& url) : loop_(loop) {
  set(CURLOPT_URL, url.c_str());
  set(CURLOPT_POSTFIELDS, "");
  set(CURLOPT_USERAGENT, "troupe-load");
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_ERRORBUFFER, message_.data());
  set(CURLOPT_CONNECTTIMEOUT, connect_limit_seconds);
  // Each client has a connection of its own, straight to the server.
  set(CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
  set(CURLOPT_PROXY, "");
  // With no folder of certificates, libcurl reads their file once and not for every connection.
  set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
  if (!server.ca_file.empty()) set(CURLOPT_CAINFO, server.ca_file.c_str());

  set(CURLOPT_HEADERFUNCTION, &on_header);
  set(CURLOPT_HEADERDATA, this);
  set(CURLOPT_WRITEFUNCTION, &on_body);
  set(CURLOPT_WRITEDATA, this);
  set(CURLOPT_PREREQFUNCTION, &on_attempt);
  set(CURLOPT_PREREQDATA, this);

  add_header("Expect:");  // Like OpenAI's SDK, it uploads without asking first.
  if (!server.api_key.empty()) add_header("Authorization: Bearer " + server.api_key);
}

void HttpPost::add_header(const std::string& line) {
  curl_slist* first = curl_slist_append(headers_.get(), line.c_str());
  if (first == nullptr) throw std::bad_alloc();
  if (!headers_) headers_.reset(first);
}

void HttpPost::add_field(const char* name, const std::string& value) {
  check_easy(curl_mime_data(add_part(name), value.data(), value.size()));
}

void HttpPost::add_file(const char* name, const std::filesystem::path& file) {
  if (curl_mime_filedata(add_part(name), file.c_str()) != CURLE_OK)
    throw Error(ErrorCode::invalid_input, "cannot read " + in_quotes(file.native()));
}

void HttpPost::set_json(const std::string& body) {
  add_header("Content-Type: application/json");
  set(CURLOPT_COPYPOSTFIELDS, body.c_str());
}

curl_mimepart* HttpPost::add_part(const char* name) {
  if (!form_) form_.reset(curl_mime_init(handle()));
  curl_mimepart* part = curl_mime_addpart(form_.get());
  check_easy(curl_mime_name(part, name));
  return part;
}

void HttpPost::send(std::optional<Milliseconds> limit) {
  if (limit) set(CURLOPT_TIMEOUT_MS, static_cast<long>(limit->count()));
  if (form_) set(CURLOPT_MIMEPOST, form_.get());
  set(CURLOPT_HTTPHEADER, headers_.get());
  loop_.add(handle());
}

std::string HttpPost::describe(CURLcode code) const {
  if (code == CURLE_OK) return "";
  if (attempts_ > 1) return "the server closed the connection without a reply";
  return message_[0] != '\0' ? message_.data() : curl_easy_strerror(code);
}

std::size_t HttpPost::on_header(char* bytes, std::size_t /*one*/, std::size_t count,
                                void* post) noexcept {
  static_cast<HttpPost*>(post)->reply_.take_header({bytes, count});
  return count;
}

std::size_t HttpPost::on_body(char* bytes, std::size_t /*one*/, std::size_t count,
                              void* post) noexcept {
  const bool fits = static_cast<HttpPost*>(post)->reply_.take_body({bytes, count}, Clock::now());
  return fits ? count : 0;
}

/// libcurl sends a request again if a used connection closes without a reply. That would hide a
/// request that was lost.
int HttpPost::on_attempt(void* post, char* /*remote*/, char* /*local*/, int /*remote_port*/,
                         int /*local_port*/) {
  const int attempts = ++static_cast<HttpPost*>(post)->attempts_;
  return attempts == 1 ? CURL_PREREQFUNC_OK : CURL_PREREQFUNC_ABORT;
}

}  // namespace troupe::load
