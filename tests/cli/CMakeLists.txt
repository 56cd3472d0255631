troupe_test(job_window SOURCES job_window_test.cpp ${PROJECT_SOURCE_DIR}/cli/job_window.cpp)
troupe_test(download_progress
  SOURCES download_progress_test.cpp ${PROJECT_SOURCE_DIR}/cli/console.cpp
          ${PROJECT_SOURCE_DIR}/cli/download_progress.cpp ${PROJECT_SOURCE_DIR}/cli/interrupts.cpp
  LINKS Troupe::hub Threads::Threads)
