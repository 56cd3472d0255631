#pragma once

#include <memory>
#include <string>

#include "server/allowance.hpp"

namespace troupe::server {

/// The budget of bytes that all uploads share, and the holder whom an upload counts against.
struct UploadBudget {
  std::shared_ptr<Allowance> bytes;
  Holder holder = 0;

  // These throw `HttpError` unless there is room for so much more.
  void require_room(std::size_t more) const;
  void take(std::size_t more) const;
};

/// An uploaded file: in memory while it is small, and then on disk with no name. It counts against
/// the budget until it is destroyed. Its members throw `HttpError` when there is no room.
class Upload {
 public:
  static constexpr std::size_t most_in_memory = 256 << 10;

  explicit Upload(UploadBudget budget) : budget_(std::move(budget)) {}
  Upload(const Upload&) = delete;
  Upload& operator=(const Upload&) = delete;
  ~Upload();

  void append(std::string_view bytes);
  /// Call it after the last `append`. It is positioned at the start, and the upload still owns it.
  int descriptor();
  std::size_t size() const { return size_; }
  std::string bytes();  ///< All of them.

 private:
  void write_out(std::string_view bytes) const;

  UploadBudget budget_;
  std::size_t size_ = 0;
  std::string start_;
  int descriptor_ = -1;
};

}  // namespace troupe::server
