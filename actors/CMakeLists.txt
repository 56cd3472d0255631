troupe_library(runtime
  SOURCES adapter.cpp channel.cpp device.cpp executor.cpp request.cpp runtime.cpp session.cpp
          stage.cpp supervisor.cpp policy/arbiter.cpp policy/order.cpp
  LINKS Troupe::config ${TROUPE_CAF_CORE} Threads::Threads)
