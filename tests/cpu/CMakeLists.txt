troupe_test(cpu SOURCES arena_test.cpp cpu_backend_test.cpp thread_pool_test.cpp LINKS Troupe::cpu)
