#pragma once

#include <atomic>

#include "server/handler.hpp"
#include "troupe/synthesis.hpp"

namespace troupe::server {

/// What a transcription and a synthesis share: a place among the requests under way, the headers
/// for priority and deadline, and the runtime's request. Destroying it cancels the work.
class Job {
 public:
  /// Throws `HttpError` if the server has no room, or is stopping.
  explicit Job(Call& call);
  ~Job();

  /// Throws once it is cancelled or past its deadline. It may be called as the body is taken.
  void require_wanted() const;

  bool has_started() const { return handle_.has_value(); }
  /// `request` needs only its payload, whether it streams, and its kind if that is not the model's.
  void start(const AllowedModel& model, Request request, const std::string& file_name,
             const Wake& wake);
  std::optional<Chunk> try_next() { return handle_ ? handle_->try_next() : std::nullopt; }

  void count_audio(double seconds);
  void count_sound(const Sound& sound);
  double audio_seconds() { return work().audio_seconds; }
  /// Throws unless it succeeded.
  void conclude(const Ending& ending);
  /// The same, and then returns `reply` marked as the last, with its Server-Timing header.
  Reply conclude(const Ending& ending, Reply reply);

 private:
  Outcome::Work& work();

  Call& call_;
  int priority_;
  std::optional<Clock::time_point> deadline_;
  std::list<UnderWay>::iterator place_;
  std::atomic<bool> cancelled_ = false;  // The body is taken on another thread.
  Clock::time_point started_at_;
  std::optional<Handle> handle_;
};

}  // namespace troupe::server
