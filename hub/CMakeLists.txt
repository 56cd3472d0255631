add_subdirectory(files)

troupe_library(hub
  SOURCES asset_cache.cpp blob_download.cpp cache_contents.cpp content_hash.cpp download_log.cpp
          http.cpp hub_answer.cpp hub_client.cpp hub_settings.cpp pinned_file.cpp repository_cache.cpp
          snapshot.cpp
  LINKS Troupe::digest Troupe::base Troupe::model_files CURL::libcurl
        PkgConfig::TroupeXxHash)
