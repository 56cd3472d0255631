#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "base/descriptor.hpp"

namespace troupe::python {

/// Names something that Python waits for.
using Bell = std::uint64_t;

/// All that the runtimes' threads have to tell Python. They never take the GIL, which could hold
/// them up, and is not to be had once the interpreter exits. One Python thread reads this instead.
class Mailbox {
 public:
  /// More than this many that wait to be read are dropped.
  static constexpr std::size_t most_notices = 1000;

  struct Mail {
    std::set<Bell> rung;
    std::vector<std::string> notices;
  };

  /// The process's only one. It is never destroyed, since busy threads are left behind at exit.
  static Mailbox& get();

  /// An eventfd, which is readable when there may be mail.
  int descriptor() const { return event_.get(); }
  std::function<void()> ringer(Bell bell);
  void notify(std::string notice);
  Mail take();

 private:
  Mailbox();
  void post(const std::function<void()>& add);

  Descriptor event_;
  std::mutex mutex_;
  Mail mail_;
};

}  // namespace troupe::python
