#pragma once

#include <nanobind/stl/optional.h>

#include "python/native/convert.hpp"
#include "python/native/process.hpp"

namespace troupe::python {

/// A request that has been submitted. No call waits, and dropping it cancels the request.
class Job {
 public:
  explicit Job(std::shared_ptr<Handle> handle) : handle_(std::move(handle)) {}

  /// The next part, or None if there is none now. Throws the request's error in place of its end.
  nb::object next_part() {
    std::optional<Payload> part = take();
    return part ? payload_to_python(*part) : nb::none();
  }

  /// All parts joined once the request has ended, and None before.
  template <class Whole>
  nb::object whole() {
    if (!whole_.has_value()) whole_ = Whole();
    auto& whole = std::any_cast<Whole&>(whole_);
    while (std::optional<Payload> part = take())
      join(whole, std::any_cast<Whole>(*std::move(part)));
    if (!has_ended_) return nb::none();
    if constexpr (std::same_as<Whole, Sound>) finish_sound(whole);
    return to_python(whole);
  }

  bool has_ended() const { return has_ended_; }
  void cancel() {
    if (!is_forked()) handle_->cancel();
  }

 private:
  static void join(Transcript& whole, Transcript part) { whole.append(std::move(part)); }
  static void join(Sound& whole, const Sound& part) { append_sound(whole, part); }

  static nb::object payload_to_python(Payload& payload) {
    if (auto* transcript = std::any_cast<Transcript>(&payload)) {
      nb::object part = to_python(*transcript);
      part["expected_duration"] = transcript->expected_duration;
      return part;
    }
    if (auto* sound = std::any_cast<Sound>(&payload)) return to_python(*sound);
    return to_python(std::any_cast<LiveEvent&>(payload));
  }

  std::optional<Payload> take() {
    std::optional<Chunk> chunk = handle_->try_next();
    if (!chunk) return std::nullopt;
    if (auto* data = std::get_if<Data>(&*chunk)) return std::move(data->payload);
    const Ending& ending = std::get<Ending>(*chunk);
    if (!ending.succeeded())
      throw ending.error.value_or(Error(ErrorCode::stopped, "the request was cancelled"));
    has_ended_ = true;
    return std::nullopt;
  }

  Unforked<Handle> handle_;
  Payload whole_;
  bool has_ended_ = false;
};

}  // namespace troupe::python
