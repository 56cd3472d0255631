#pragma once

#include <CLI/CLI.hpp>

#include "cli/commands.hpp"
#include "cli/flag_kinds.hpp"

// A header, so that CLI11 is compiled only once, with arguments.cpp.
namespace troupe::cli {

inline void add_credentials(CLI::App& app, ClusterConfig& cluster) {
  app.add_option("--cluster-cert", cluster.certificate,
                 "A PEM file from `troupe certificate`; needed beyond loopback")
      ->type_name("FILE")
      ->envname("TROUPE_CLUSTER_CERT");
  app.add_option("--cluster-key", cluster.key, "Its key, if that is in another file")
      ->type_name("FILE")
      ->envname("TROUPE_CLUSTER_KEY");
  app.add_option("--cluster-ca", cluster.ca, "The cluster's CA, if that is in another file")
      ->type_name("FILE")
      ->envname("TROUPE_CLUSTER_CA");
}

inline void add_cluster_options(CLI::App& app, ClusterConfig& cluster) {
  app.add_option_function<int>(
         "--cluster-port", [&cluster](int port) { cluster.port = port; },
         "Let nodes join here; 0 for any that is free")
      ->envname("TROUPE_CLUSTER_PORT");
  app.add_option("--cluster-host", cluster.host,
                 "The address for --cluster-port; by default --host")
      ->type_name("ADDRESS")
      ->envname("TROUPE_CLUSTER_HOST");
  app.add_flag_callback(
         "--no-local-work", [&cluster] { cluster.local_work = false; },
         "Only route, and leave the models to the nodes")
      ->envname("TROUPE_NO_LOCAL_WORK");
  add_credentials(app, cluster);
}

inline void add_node_options(CLI::App& app, ClusterConfig& cluster) {
  app.add_option("--join", cluster.join, "The server's cluster port, as HOST:PORT")
      ->type_name("ADDRESS")
      ->envname("TROUPE_JOIN");
  app.add_option("--name", cluster.name, "In the server's reports; by default the machine's")
      ->type_name("NAME")
      ->envname("TROUPE_NAME");
  add_list(app, "-m,--model", cluster.models, "Take only these; by default all of the server's")
      ->type_name(model_value)
      ->envname("TROUPE_MODEL");
  add_credentials(app, cluster);
}

inline void add_certificate_options(CLI::App& app, CertificateCommand& command) {
  app.add_option("NAME", command.names, "One for each machine, which gets NAME.pem")->required();
  app.add_option("--dir", command.folder, "Where they go, and where the CA is or is made")
      ->type_name("DIR")
      ->capture_default_str();
  app.add_option("--days", command.days, "For which they are valid")->capture_default_str();
}

}  // namespace troupe::cli
