find_package(Threads REQUIRED)

# CAF 0.17 ships neither a CMake package nor a pkg-config file.
find_library(TROUPE_CAF_CORE caf_core REQUIRED)

if(TROUPE_SPEECH)
  find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS json)
  find_package(CLI11 REQUIRED)
  find_package(CURL REQUIRED)
  find_package(OpenSSL REQUIRED)
  find_package(ZLIB REQUIRED)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(FFmpeg REQUIRED IMPORTED_TARGET libavformat libavcodec libavutil)
  pkg_check_modules(Highway REQUIRED IMPORTED_TARGET libhwy)
  pkg_check_modules(KissFFT REQUIRED IMPORTED_TARGET kissfft-float)
  pkg_check_modules(PCRE2 REQUIRED IMPORTED_TARGET libpcre2-8)
  pkg_check_modules(Soxr REQUIRED IMPORTED_TARGET soxr)
  pkg_check_modules(Utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
endif()

if(TROUPE_TESTS)
  find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS unit_test_framework)
endif()
