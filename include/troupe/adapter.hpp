#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "troupe/request.hpp"
#include "troupe/staged_model.hpp"
#include "troupe/workflow.hpp"

namespace troupe {

class Codec;

/// Cuts one request's input into segments and joins their outputs into its reply. Calls come one
/// at a time, on worker threads. An exception fails that request.
class Segmenter {
 public:
  enum class Then {
    cut_again,
    await_outputs,  ///< The next cut depends on the outputs of all segments so far.
    end_of_input,
  };

  struct Cut {
    std::optional<Payload> segment;  ///< None if this stretch of input holds nothing to run.
    Then then = Then::end_of_input;
    /// It goes to the replica that had the last one, while that serves. So a model can keep state
    /// between segments, if it can also tell the segmenter that the state is missing.
    bool stays = false;
  };

  virtual ~Segmenter() = default;

  virtual Cut cut() = 0;
  /// Takes the segments' outputs in the order of the input, and returns data for the caller.
  virtual std::vector<Payload> join(Payload output) = 0;
  /// Returns the last data, once every segment has been joined.
  virtual std::vector<Payload> finish() = 0;
  /// For a reply that is played as it comes: how long all segments cut so far will last, as well as
  /// is known. The next is then due when a listener would reach it, and work that is nearly due
  /// goes first. It is asked at the start, and after each cut and join.
  virtual std::optional<std::chrono::nanoseconds> playing_time() const { return std::nullopt; }
};

/// A segmenter for input that is pushed as it happens. It holds no thread and no slot while it
/// waits. Its first `cut` comes once the model is loaded, and each later one because `hear` has
/// announced something; `Cut::then` is ignored. Its segments go ahead of other work.
class LiveSegmenter : public Segmenter {
 public:
  enum class Next {
    nothing,
    /// A segment that is worth running only until `hear` announces a real one. It is then dropped,
    /// and its outputs are not joined. It ranks as a short request.
    draft,
    segment,
    end_of_input,
  };

  struct Heard {
    std::vector<Payload> data;  ///< For the caller.
    Next next = Next::nothing;  ///< What `cut` would give now.
  };

  /// Called before the first `hear`. `ring` may be called from any thread, at any time, and has
  /// `hear` called.
  virtual void on_input(std::function<void()> ring) = 0;
  /// Takes in what has been pushed. It also follows each cut and join.
  virtual Heard hear() = 0;
  /// The runtime is stopping, so the input ends with what has been pushed.
  virtual void end_input() = 0;
};

/// How a request runs, and which of the model's members runs it.
enum class Way {
  serial,      ///< Alone, by `Model::run`.
  batch,       ///< With those that already wait and have its key, by `Model::run_batch`.
  continuous,  ///< In the batch for its key, from `Model::open_batch`.
  staged,      ///< Through the stages of a `StagedModel`, in turns with those that have its key.
};

struct Plan {
  Way way = Way::serial;
  std::string key;
  /// For the staged way. Without one, the payload is the one segment and its outputs are the data.
  std::unique_ptr<Segmenter> segmenter;
  int most_segments = 0;  ///< If not 0, it lowers the runtime's `max_segments_per_request`.
  /// If set, it serves each segment, and the request needs no model. The way is then staged.
  Workflow workflow;
};

/// Where an adapter's models run. With no devices, each is loaded once, and its limits name the
/// device.
struct Placement {
  static constexpr std::size_t most_devices = 64;  ///< Spares included.

  std::vector<std::string> devices;  ///< Each has a replica of every model.
  /// Once all of `devices` are lost, the first of these on which a model loads has its replica.
  std::vector<std::string> spares;
  /// Whether the spares are also tried for a model that loads on none of `devices`.
  bool falls_back = false;
};

/// One copy of a model, on one device.
struct Replica {
  std::string model;
  std::string device;  ///< Empty with an empty placement.
};

/// Puts one kind of model into a runtime. Calls come from several threads at once.
class Adapter {
 public:
  virtual ~Adapter() = default;

  /// Checks a request, quickly and on the submitting thread; an exception refuses it. It may change
  /// the payload or take it.
  virtual Plan plan(Request& /*request*/) { return {}; }
  /// Asked once, when the adapter is added. No device may be named twice.
  virtual Placement placement() const { return {}; }
  /// What a replica will take of `memory_budget` once loaded. Like `load`, it may take long.
  virtual std::size_t memory_bytes(const Replica& /*replica*/) { return 0; }
  /// A model's replicas load side by side. If all throw, the requests that wait for it fail.
  /// Only an adapter that plans nothing but workflows can do without it.
  virtual std::shared_ptr<Model> load(const Replica& replica) {
    throw Error(ErrorCode::model_unavailable, "the adapter cannot load " + replica.model);
  }
  /// The models behind a name that a workflow serves. Loading that name loads the first, and the
  /// others load on first use. Reloading it drops those others, and unloading it drops all.
  virtual std::vector<std::string> models_behind(const std::string& model) const { return {model}; }
  /// With one, its work can run on the nodes of a cluster. See troupe/codec.hpp.
  virtual std::shared_ptr<const Codec> codec() const { return nullptr; }
  /// Stands for a model's weights, so that a node with others under that name is refused. It is
  /// asked only in a cluster, also by a server that loads nothing. Like `load`, it may take long.
  virtual std::string fingerprint(const std::string& /*model*/) { return {}; }
  /// Called once, when the runtime has stopped or replaced the adapter and all its work has ended.
  virtual void shutdown() {}
};

}  // namespace troupe
