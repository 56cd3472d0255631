#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "base/descriptor.hpp"

namespace troupe::test {

/// A hub with the one repository "acme/whisper", on a loopback port of its own. It answers one
/// request at a time; change its members only between requests.
class MockHub {
 public:
  struct Request {
    std::string method;
    std::string revision;
    std::string file;
    std::string authorization;
    std::size_t first_byte = 0;
  };
  struct Reply {
    int status = 200;
    std::map<std::string, std::string> fields;
    std::string body;
    bool stall = false;  ///< After the body, stay silent until the client leaves.
  };

  MockHub();
  MockHub(const MockHub&) = delete;
  MockHub& operator=(const MockHub&) = delete;
  ~MockHub();

  std::string url() const { return "http://127.0.0.1:" + std::to_string(port_); }
  std::vector<Request> requests() const;
  /// Where each GET of `file` asked to start.
  std::vector<std::size_t> download_starts(const std::string& file) const;
  /// SHA-256 for weights, and git's SHA-1 for the rest.
  std::string hash_of(const std::string& file) const;

  std::string commit = std::string(40, 'c');  ///< What "main" is.
  std::string older_commit;                   ///< Served too, with the same files.
  std::map<std::string, std::string> files;
  /// Changes a reply before it is sent. Shortening the body drops the connection there.
  std::function<void(const Request&, Reply&)> tamper;

 private:
  Reply reply_to(const Request& request) const;
  void serve(int connection);

  Descriptor listener_;
  int port_ = 0;
  mutable std::mutex mutex_;
  std::vector<Request> requests_;
  std::thread thread_;
};

}  // namespace troupe::test
