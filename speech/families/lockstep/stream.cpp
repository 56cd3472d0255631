#include "speech/families/lockstep/stream.hpp"

#include <algorithm>

namespace troupe::speech {
namespace {

using lockstep::mel_rows_per_token;

constexpr int own_rows = audio::token_period / audio::mel_hop;
/// This limit keeps a step on the device short, and is longer than any prompt.
constexpr std::size_t most_positions_at_once = 64;

}  // namespace

LockstepStream::LockstepStream(const Protocol& protocol, const audio::MelSpectrogram& mel,
                               const std::vector<std::int32_t>& known_tokens)
    : protocol_(protocol), mel_(mel), reader_(protocol.windows), tokens_(protocol.prompt) {
  tokens_.insert(tokens_.end(), known_tokens.begin(), known_tokens.end());
}

void LockstepStream::add(std::span<const float> samples, bool is_last) {
  for (auto bytes = std::as_bytes(samples); !bytes.empty(); take_windows())
    bytes = bytes.subspan(reader_.push(bytes));
  if (!is_last) return;
  reader_.finish();
  take_windows();
}

void LockstepStream::take_windows() {
  for (;; ++next_window_) {
    const auto window = reader_.window(next_window_);
    if (window.state != audio::WindowReader::Window::State::ready) return;
    const int positions = next_window_ == 0 ? protocol_.windows.prompt_length : 1;
    for (int position = 0; position < positions; ++position) {
      // The network treats the rows before the stream's start as zeros, whatever is stored in them.
      const int centre = next_window_ > 0
                             ? protocol_.first_mel_centre
                             : ((position + 1) * own_rows - mel_rows_per_token) * audio::mel_hop;
      const std::vector<float> rows = mel_.rows_from(window.samples, centre, mel_rows_per_token);
      values_per_token_ = rows.size();
      rows_.insert(rows_.end(), rows.begin(), rows.end());
    }
  }
}

lockstep::Network::Feed LockstepStream::feed(lockstep::Network& network) {
  lockstep::KvCaches& memory = memory_ ? *memory_ : memory_.emplace(network.open());
  fed_ = std::min({tokens_.size(), rows_.size() / values_per_token_, most_positions_at_once,
                   static_cast<std::size_t>(network.room(memory))});
  return {memory, std::span(tokens_).first(fed_), std::span(rows_).first(fed_ * values_per_token_)};
}

bool LockstepStream::hear(int token) {
  rows_.erase(rows_.begin(), rows_.begin() + static_cast<std::ptrdiff_t>(fed_ * values_per_token_));
  tokens_.erase(tokens_.begin(), tokens_.begin() + static_cast<std::ptrdiff_t>(fed_));
  if (!tokens_.empty()) return false;
  tokens_.push_back(token);
  return true;
}

}  // namespace troupe::speech
