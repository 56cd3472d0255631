#include <array>

#include "speech/families/piper/family.hpp"
#include "speech/tts/adapter.hpp"

namespace troupe {

std::shared_ptr<Adapter> make_piper_adapter(PiperOptions options) {
  static const std::array table{speech::piper_family()};
  return speech::make_tts_adapter(table, std::move(options));
}

}  // namespace troupe
