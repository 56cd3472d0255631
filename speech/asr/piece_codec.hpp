#pragma once

#include <memory>

#include "troupe/adapter.hpp"

// What a transcription needs to run on the nodes of a cluster.
namespace troupe::speech {

/// From `PieceTask` to `PieceTexts`, and from `StreamTask` to `StreamText`.
std::shared_ptr<const Codec> make_piece_codec();

}  // namespace troupe::speech
