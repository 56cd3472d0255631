troupe_library(hub
  SOURCES blob_download.cpp content_hash.cpp http.cpp hub_answer.cpp hub_client.cpp
          hub_settings.cpp repository_cache.cpp snapshot.cpp voice_files.cpp whisper_files.cpp
          whisper_names.cpp
  LINKS Troupe::digest Troupe::base Troupe::model_files CURL::libcurl)
