troupe_test(config SOURCES config_file_test.cpp machine_test.cpp LINKS Troupe::config)
target_compile_definitions(config_test PRIVATE EXAMPLE_FILE="${PROJECT_SOURCE_DIR}/config/troupe.yaml")
