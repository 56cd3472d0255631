#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <vector>

#include "troupe/runtime.hpp"

namespace troupe::test {

/// A request's payload. Its data are the numbers of its segments.
struct Script {
  static constexpr int endless = -1;

  char name = 'a';
  int segments = 1;
  std::vector<int> steps = {3};  ///< For each segment; the last stands for all later ones.
  std::size_t cache_bytes = 1;
  int retries = 0;                ///< Times that it goes back from finalize to preprocess.
  std::optional<Need> fails_in;   ///< With an error of its own.
  std::optional<Need> throws_in;  ///< Failing its whole batch.
  bool holds_the_device = false;  ///< Its prepare turn lasts until `Record::release`.
  bool throws_in_cut = false;
};

struct TurnRecord {
  Need stage;
  std::string members;

  bool has(char name) const { return members.find(name) != std::string::npos; }
};

/// What the scripted model has seen.
struct Seen {
  std::vector<TurnRecord> turns;
  int loads = 0;
  int cuts = 0;
  int preprocessed = 0;
  int live_sequences = 0;
  std::size_t cache_bytes = 0;
  std::size_t most_cache_bytes = 0;
  int running = 0;
  int most_running = 0;
  bool released = false;
};

class Record {
 public:
  void change(const std::function<void(Seen&)>& edit);
  /// Returns what was seen once `done` holds. Throws if a minute passes first.
  Seen await(const std::function<bool(const Seen&)>& done);
  Seen now();
  void await_turn(Need stage, char name);
  void release();

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  Seen seen_;
};

struct Numbers {
  std::vector<int> data;
  Ending ending;

  bool succeeded() const { return !ending.error && !ending.cancelled; }
  bool failed(ErrorCode code, std::string_view words = "") const;
};

Numbers read_reply(Handle& handle);

/// A runtime whose models, all but "missing", follow scripts and have 100 bytes of cache.
struct ScriptedRuntime {
  explicit ScriptedRuntime(const RuntimeConfig& config = {});

  Handle submit(const Script& script, Request request = {});
  Numbers run(const Script& script, Request request = {});

  std::shared_ptr<Record> record = std::make_shared<Record>();
  Runtime runtime;
};

}  // namespace troupe::test
