troupe_library(runtime
  SOURCES ../messages/channel.cpp
          adapter.cpp core.cpp device.cpp executor.cpp hosted_runtime.cpp intake.cpp
          own_system.cpp readers.cpp request.cpp runs.cpp runtime.cpp session.cpp stage.cpp
          stage_turn.cpp workflow.cpp
          policy/admission.cpp policy/arbiter.cpp policy/fair_queue.cpp policy/order.cpp
          policy/registry.cpp policy/routing.cpp policy/run_queue.cpp policy/seating.cpp
          policy/shares.cpp
          report/profile.cpp report/state.cpp report/trace.cpp
          manager/manager.cpp supervisor/failover.cpp supervisor/scheduler.cpp
          supervisor/supervisor.cpp supervisor/workflows.cpp
  LINKS Troupe::config Troupe::base Troupe::caf Threads::Threads)
