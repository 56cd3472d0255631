#include "config/validate.hpp"

#include "config/schema.hpp"
#include "troupe/error.hpp"

namespace troupe::config {

void validate(const RuntimeConfig& config) {
  RuntimeConfig copy = config;
  for (const Setting& setting : settings_of(copy)) {
    if (setting.set(setting.text())) continue;
    throw Error(ErrorCode::invalid_input,
                setting.key + " is " + setting.text() + ", but must be " + setting.allowed);
  }
}

}  // namespace troupe::config
