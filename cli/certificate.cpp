#include "base/printable.hpp"
#include "cli/commands.hpp"
#include "troupe/cluster.hpp"

namespace troupe::cli {

ExitStatus run(const CertificateCommand& command, Console& console) {
  for (const std::string& name : command.names) {
    const auto file =
        as_usage([&] { return make_certificate(command.folder, name, command.days); });
    console.print(base::printable(file.native()) + '\n');
  }
  return ExitStatus::success;
}

}  // namespace troupe::cli
