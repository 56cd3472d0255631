troupe_library(digest SOURCES digest.cpp LINKS OpenSSL::Crypto)
