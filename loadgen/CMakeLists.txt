# The page is one string in the library.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
  page/report.css page/report.html page/report.js)
file(READ page/report.css style)
file(READ page/report.html page)
file(READ page/report.js script)
file(CONFIGURE OUTPUT report_page.inc CONTENT "R\"page(${page})page\"\n" @ONLY)

troupe_library(load
  SOURCES arrivals.cpp curl_loop.cpp http_post.cpp input_files.cpp ledger.cpp objectives.cpp
          phase_runner.cpp realtime_calls.cpp reply.cpp report_json.cpp report_table.cpp run.cpp
          runtime_target.cpp scenario.cpp scenario_file.cpp scripted.cpp server_target.cpp texts.cpp
  LINKS Troupe::json_parser Troupe::runtime CURL::libcurl PkgConfig::TroupeUtf8proc)
target_include_directories(troupe_load PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(troupe_load PRIVATE $<$<CONFIG:Sanitized>:-O0>)
