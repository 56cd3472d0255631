troupe_library(cluster
  SOURCES agent.cpp certificates.cpp cluster.cpp credentials.cpp handshake.cpp link.cpp
          network.cpp node.cpp scribe.cpp sockets.cpp
  LINKS Troupe::runtime Troupe::caf_openssl Troupe::caf_io Troupe::caf OpenSSL::SSL)
