#include "tests/hub/mock_hub.hpp"

#include <arpa/inet.h>
#include <openssl/evp.h>
#include <sys/socket.h>

#include <array>
#include <cstdlib>
#include <iomanip>
#include <sstream>
#include <stdexcept>

namespace troupe::test {
namespace {

constexpr timeval silence_limit{.tv_sec = 30, .tv_usec = 0};

std::string hex_digest(const EVP_MD* algorithm, const std::string& bytes) {
  std::vector<unsigned char> digest(EVP_MD_get_size(algorithm));
  EVP_Digest(bytes.data(), bytes.size(), digest.data(), nullptr, algorithm, nullptr);
  std::ostringstream hex;
  for (const int byte : digest) hex << std::hex << std::setw(2) << std::setfill('0') << byte;
  return hex.str();
}

/// Empty if `start` is absent.
std::string between(const std::string& text, const std::string& start, const std::string& end) {
  const std::size_t found = text.find(start);
  if (found == std::string::npos) return {};
  const std::size_t from = found + start.size();
  return text.substr(from, text.find(end, from) - from);
}

/// False once the client has left.
bool receive(int connection, std::string& text) {
  std::array<char, 4096> bytes{};
  const ssize_t count = recv(connection, bytes.data(), bytes.size(), 0);
  if (count > 0) text.append(bytes.data(), count);
  return count > 0;
}

MockHub::Request parse_request(const std::string& text) {
  const std::string revision = between(text, " /acme/whisper/resolve/", "/");
  return {.method = between(text, "", " "),
          .revision = revision,
          .file = between(text, "/resolve/" + revision + "/", " "),
          .authorization = between(text, "\r\nAuthorization: ", "\r\n"),
          .first_byte = std::strtoul(between(text, "\r\nRange: bytes=", "-").c_str(), nullptr, 10)};
}

}  // namespace

MockHub::MockHub() : listener_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  if (bind(listener_.get(), generic, size) != 0 || listen(listener_.get(), 16) != 0 ||
      getsockname(listener_.get(), generic, &size) != 0)
    throw std::runtime_error("the mock hub cannot listen");
  port_ = ntohs(address.sin_port);
  thread_ = std::thread([this] {
    while (true) {
      const Descriptor connection(accept(listener_.get(), nullptr, nullptr));
      if (!connection.is_open()) return;
      serve(connection.get());
    }
  });
}

MockHub::~MockHub() {
  shutdown(listener_.get(), SHUT_RDWR);
  thread_.join();
}

std::vector<MockHub::Request> MockHub::requests() const {
  const std::scoped_lock lock(mutex_);
  return requests_;
}

std::vector<std::size_t> MockHub::download_starts(const std::string& file) const {
  std::vector<std::size_t> starts;
  for (const Request& request : requests())
    if (request.method == "GET" && request.file == file) starts.push_back(request.first_byte);
  return starts;
}

std::string MockHub::hash_of(const std::string& file) const {
  const std::string& content = files.at(file);
  if (file.ends_with(".safetensors")) return hex_digest(EVP_sha256(), content);
  return hex_digest(EVP_sha1(), "blob " + std::to_string(content.size()) + '\0' + content);
}

MockHub::Reply MockHub::reply_to(const Request& request) const {
  const std::string revision = request.revision == "main" ? commit : request.revision;
  if (revision != commit && revision != older_commit)
    return {.status = 404, .fields = {{"X-Error-Code", "RevisionNotFound"}}};
  if (!files.contains(request.file))
    return {.status = 404, .fields = {{"X-Error-Code", "EntryNotFound"}}};
  const std::string& content = files.at(request.file);
  if (request.first_byte > 0 && request.first_byte >= content.size()) return {.status = 416};
  Reply reply{.body = content.substr(request.first_byte)};
  reply.fields = {{"X-Repo-Commit", revision},
                  {"ETag", '"' + hash_of(request.file) + '"'},
                  {"Content-Length", std::to_string(reply.body.size())}};
  if (request.first_byte > 0) {
    reply.status = 206;
    reply.fields["Content-Range"] = "bytes " + std::to_string(request.first_byte) + "-" +
                                    std::to_string(content.size() - 1) + "/" +
                                    std::to_string(content.size());
  }
  return reply;
}

void MockHub::serve(int connection) {
  setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &silence_limit, sizeof silence_limit);
  std::string received;
  while (!received.ends_with("\r\n\r\n"))
    if (!receive(connection, received)) return;
  const Request request = parse_request(received);
  {
    const std::scoped_lock lock(mutex_);
    requests_.push_back(request);
  }
  Reply reply = reply_to(request);
  if (tamper) tamper(request, reply);

  std::string text = "HTTP/1.1 " + std::to_string(reply.status) + " -\r\nConnection: close\r\n";
  for (const auto& [name, value] : reply.fields)
    text.append(name).append(": ").append(value).append("\r\n");
  text += "\r\n";
  if (request.method == "GET") text += reply.body;
  send(connection, text.data(), text.size(), MSG_NOSIGNAL);
  if (reply.stall) receive(connection, received);
}

}  // namespace troupe::test
