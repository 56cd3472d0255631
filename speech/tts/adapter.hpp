#pragma once

#include "speech/tts/family.hpp"
#include "troupe/piper.hpp"

namespace troupe::speech {

/// The adapter for `synthesis_kind`, for voices of these families, which must outlive it.
std::shared_ptr<Adapter> make_tts_adapter(TtsFamilies families, PiperOptions options);

}  // namespace troupe::speech
