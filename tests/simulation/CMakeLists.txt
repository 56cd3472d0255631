troupe_test(simulation
  SOURCES fiber.cpp machine.cpp random_nodes.cpp random_run.cpp rig.cpp scripted_adapter.cpp
          scripted_model.cpp scripted_workflow.cpp world.cpp
          cluster_test.cpp endings_test.cpp failover_test.cpp fairness_test.cpp
          lost_devices_test.cpp live_test.cpp models_test.cpp random_test.cpp
          replicas_test.cpp reports_test.cpp restarts_test.cpp shares_test.cpp ways_test.cpp
          workflows_test.cpp
  LINKS Troupe::cluster)
# At -O3 these take much longer to build, and GCC 12 warns wrongly of overlapping strings.
target_compile_options(simulation_test PRIVATE -O1)
