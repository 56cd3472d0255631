troupe_test(job_window SOURCES job_window_test.cpp ${PROJECT_SOURCE_DIR}/cli/job_window.cpp)
