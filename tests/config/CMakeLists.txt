troupe_test(config SOURCES machine_test.cpp LINKS Troupe::config)
