#include "server/http/wire.hpp"

#include <array>
#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/status.hpp>
#include <ctime>
#include <limits>

#include "server/http/syntax.hpp"

namespace troupe::server {
namespace {

namespace http = boost::beast::http;
using boost::beast::error_code;
using boost::beast::string_view;

constexpr std::size_t most_headers = 200;

/// A proxy may send the whole URL. A URL parser is of no use here, since most targets have no host,
/// and a target that it would refuse must still get the router's 404.
std::string_view without_origin(std::string_view target) {
  const std::size_t scheme_end = target.find("://");
  if (target.starts_with('/') || scheme_end == std::string_view::npos) return target;
  const std::size_t path = target.find('/', scheme_end + 3);
  return path == std::string_view::npos ? "/" : target.substr(path);
}

std::string status_line(int status) {
  const string_view reason = status == client_closed_request
                                 ? "Client Closed Request"
                                 : obsolete_reason(http::int_to_status(status));
  return "HTTP/1.1 " + std::to_string(status) + ' ' + std::string(reason) + "\r\n";
}

std::string date_now() {
  const std::time_t now = std::time(nullptr);
  std::tm fields{};
  std::array<char, 64> text{};
  static const locale_t english = newlocale(LC_ALL_MASK, "C", nullptr);
  return {text.data(), strftime_l(text.data(), text.size(), "%a, %d %b %Y %H:%M:%S GMT",
                                  gmtime_r(&now, &fields), english)};
}

/// Also appends the blank line. Control characters become spaces, so no value can start a line.
void append_headers(const Headers& headers, std::string& bytes) {
  for (const auto& [name, value] : headers) {
    bytes.append(name).append(": ");
    for (const char byte : value) bytes += static_cast<unsigned char>(byte) < ' ' ? ' ' : byte;
    bytes += "\r\n";
  }
  bytes += "\r\n";
}

void append_chunk(std::string_view body, std::string& bytes) {
  if (body.empty()) return;
  std::array<char, 16> digits{};
  bytes.append(digits.data(), std::to_chars(digits.begin(), digits.end(), body.size(), 16).ptr);
  bytes.append("\r\n").append(body).append("\r\n");
}

}  // namespace

struct RequestReader::Parser final : http::basic_parser<true> {
  /// Returns whether it could use anything.
  bool take_from(std::string_view& input) {
    error_code error;
    const bool is_in_header = !is_header_done();
    const std::size_t used = put(boost::asio::buffer(input), error);
    input.remove_prefix(used);
    const bool awaits_more = error == http::error::need_more;
    // Beast's own limit forgets the lines of earlier calls, and leaves out those of chunks.
    header_bytes = is_in_header ? header_bytes + used : 0;
    if (error == http::error::header_limit || head.headers.size() > most_headers ||
        header_bytes + (awaits_more ? input.size() : 0) > max_header) {
      throw HttpError(431, "the header is larger than max_header (" + std::to_string(max_header) +
                               " bytes), or has over 200 lines");
    }
    if (error && !awaits_more)
      throw HttpError(400, "this is not a valid HTTP request: " + error.message());
    return used > 0;
  }

  void on_request_impl(http::verb /*verb*/, string_view method, string_view target, int number,
                       error_code& /*error*/) override {
    const std::string_view own = without_origin(target);
    const std::size_t mark = std::min(own.find('?'), own.size());
    head.method = method;
    head.path = percent_decoded(own.substr(0, mark));
    head.query = own.substr(std::min(mark + 1, own.size()));
    version = number;
  }

  void on_field_impl(http::field /*field*/, string_view name, string_view value,
                     error_code& /*error*/) override {
    if (!is_header_done()) head.headers.emplace_back(lower_case(name), value);
  }

  std::size_t on_body_impl(string_view bytes, error_code& /*error*/) override {
    body.append(bytes.data(), bytes.size());
    return bytes.size();
  }

  std::size_t on_chunk_body_impl(std::uint64_t /*left*/, string_view bytes,
                                 error_code& error) override {
    return on_body_impl(bytes, error);
  }

  // NOLINTBEGIN(readability-named-parameter)
  void on_response_impl(int, string_view, int, error_code&) override {}
  void on_header_impl(error_code&) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>&, error_code&) override {}
  void on_chunk_header_impl(std::uint64_t, string_view, error_code&) override {}
  void on_finish_impl(error_code&) override {}
  // NOLINTEND(readability-named-parameter)

  std::size_t max_header = 0;
  std::size_t header_bytes = 0;
  RequestHead head;
  int version = 11;
  std::string body;
};

RequestReader::RequestReader(std::size_t max_header) : parser_(std::make_unique<Parser>()) {
  parser_->max_header = max_header;
  parser_->header_limit(
      std::min<std::size_t>(max_header, std::numeric_limits<std::int32_t>::max()));
  parser_->body_limit(std::numeric_limits<std::uint64_t>::max());
}

RequestReader::~RequestReader() = default;

std::optional<RequestHead> RequestReader::read_head(std::string& input) {
  std::string_view rest = input;
  if (!rest.empty()) parser_->take_from(rest);
  input.erase(0, input.size() - rest.size());
  if (!parser_->is_header_done()) return std::nullopt;
  RequestHead head = std::exchange(parser_->head, {});
  // Where the body ends must be beyond doubt, or its rest could pass for another request.
  if (!head.header("transfer-encoding").empty() && !parser_->chunked()) {
    throw HttpError(400, "the only Transfer-Encoding taken is chunked");
  }
  if (const auto length = parser_->content_length()) head.body_bytes = *length;
  return head;
}

std::string RequestReader::read_body(std::string& input) {
  std::string_view rest = input;
  while (!rest.empty() && !is_done() && parser_->take_from(rest)) {
  }
  input.erase(0, input.size() - rest.size());
  return std::exchange(parser_->body, {});
}

bool RequestReader::is_done() const { return parser_->is_done(); }
bool RequestReader::keeps_alive() const {
  return is_http11() && is_done() && parser_->keep_alive();
}
bool RequestReader::is_http11() const { return parser_->version >= 11; }

std::string ReplyWriter::bytes_of(const Reply& reply) {
  if (!has_begun && reply.status < 200) return is_http11 ? status_line(reply.status) + "\r\n" : "";
  const bool is_first = !std::exchange(has_begun, true);
  const bool is_whole = is_first && !reply.goes_on;
  std::string bytes;
  if (is_first) {
    Headers headers = reply.headers;
    headers.emplace_back("Date", date_now());
    if (!reply.content_type.empty()) headers.emplace_back("Content-Type", reply.content_type);
    if (is_whole && reply.status != 204)
      headers.emplace_back("Content-Length", std::to_string(reply.body.size()));
    if (!is_whole && is_http11) headers.emplace_back("Transfer-Encoding", "chunked");
    if (closes) headers.emplace_back("Connection", "close");
    bytes = status_line(reply.status);
    append_headers(headers, bytes);
  }
  if (omits_body) return bytes;
  if (is_whole || !is_http11) return bytes + reply.body;
  append_chunk(reply.body, bytes);
  if (!reply.goes_on) append_headers(reply.headers, bytes += "0\r\n");
  return bytes;
}

}  // namespace troupe::server
