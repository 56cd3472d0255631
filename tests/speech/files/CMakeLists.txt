troupe_test(model_files
  SOURCES json_file_test.cpp weight_checks_test.cpp weight_files_test.cpp
  LINKS Troupe::model_files)
