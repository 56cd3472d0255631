troupe_test(server
  SOURCES allowance_test.cpp embedding_test.cpp warnings_header_test.cpp
  LINKS Troupe::server)
