#pragma once

#include <yaml-cpp/node/node.h>

#include <string>

namespace troupe::config {

/// The one document of a YAML file; null if the file has none. Before any node is built, it checks
/// that the document, with each alias written out in full, has at most 100,000 keys and values,
/// 8 MiB of text and 32 levels. Throws a `YAML::Exception` whose `msg` is one line for the user.
YAML::Node parse_yaml(const std::string& text);

}  // namespace troupe::config
