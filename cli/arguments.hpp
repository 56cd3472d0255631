#pragma once

#include <optional>
#include <span>
#include <variant>

#include "cli/commands.hpp"
#include "cli/load.hpp"

namespace troupe::cli {

using Command = std::variant<TranscribeCommand, SpeakCommand, ServeCommand, NodeCommand,
                             CertificateCommand, LoadCommand, PullCommand, ListModelsCommand,
                             RemoveModelsCommand, TokenTableCommand, DevicesCommand>;

/// Reads the arguments after the program's name, and the `TROUPE_*` variables. Returns nothing
/// if they only asked for help, the version or completions, which is then printed. Throws
/// `UsageError`.
std::optional<Command> parse_arguments(std::span<char*> arguments, Console& console);

}  // namespace troupe::cli
