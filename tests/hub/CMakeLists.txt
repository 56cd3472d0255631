troupe_test(hub
  SOURCES asset_cache_test.cpp blob_download_test.cpp hub_client_test.cpp hub_settings_test.cpp
          mock_hub.cpp model_files_test.cpp refusals_test.cpp snapshot_test.cpp
  LINKS Troupe::whisper Threads::Threads)
troupe_test(model_files
  SOURCES files/json_file_test.cpp files/weight_checks_test.cpp files/weight_files_test.cpp
  LINKS Troupe::model_files)
