troupe_test(hub
  SOURCES blob_download_test.cpp hub_client_test.cpp hub_settings_test.cpp mock_hub.cpp
          refusals_test.cpp snapshot_test.cpp whisper_files_test.cpp
  LINKS Troupe::hub Threads::Threads)
