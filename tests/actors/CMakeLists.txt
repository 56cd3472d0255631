troupe_test(actors
  SOURCES batching_test.cpp channel_test.cpp embedding_test.cpp endings_test.cpp
          lost_device_test.cpp policy_test.cpp scripted_model.cpp thread_counts_test.cpp
  LINKS Troupe::runtime)
troupe_test(no_threads SOURCES no_threads_test.cpp LINKS Troupe::runtime ${CMAKE_DL_LIBS})
