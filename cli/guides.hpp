#pragma once

#include <string>
#include <vector>

namespace troupe::cli {

/// What the short help of a command shows. With the command's arguments, it must fit a screen.
struct Guide {
  std::vector<std::string> examples;
  std::vector<std::string> common_flags;
};

/// `command` is such as "troupe models rm". Every command has one.
const Guide& guide_for(const std::string& command);

}  // namespace troupe::cli
