#pragma once

#include <map>
#include <string>

#include "cli/commands.hpp"

namespace troupe::cli {

using Settings = std::map<std::string, std::string>;

/// The settings that change a transcript, with a hash in place of a prompt or a model's folder.
/// Defaults other than the model are left out, so that a new setting does not outdate old results.
Settings result_settings(const TranscribeCommand& command);

/// The same for subtitles, which the limits of cues change too.
Settings with_cue_limits(Settings settings, const CueLimits& limits);

/// Whether a result that was made with `stored` is what the command asks for. If the command names
/// no model, a result of either model behind the default will do.
bool satisfies(Settings stored, const Settings& wanted, const TranscribeCommand& command);

}  // namespace troupe::cli
