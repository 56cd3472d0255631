find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS unit_test_framework)
troupe_library(test_support
  SOURCES support/main.cpp
  LINKS Boost::unit_test_framework)

add_subdirectory(actors)
add_subdirectory(config)
add_subdirectory(simulation)

if(TROUPE_SPEECH)
  add_subdirectory(actors/children)
  add_subdirectory(audio)
  add_subdirectory(audio/file)
  add_subdirectory(audio/live)
  add_subdirectory(base)
  add_subdirectory(cli)
  add_subdirectory(fuzz)
  add_subdirectory(server)
  add_subdirectory(hub)
  add_subdirectory(speech)
  add_subdirectory(speech/asr)
  add_subdirectory(speech/families/kokoro)
  add_subdirectory(speech/families/lockstep)
  add_subdirectory(speech/families/parakeet)
  add_subdirectory(speech/families/piper)
  add_subdirectory(speech/families/pocket)
  add_subdirectory(speech/families/whisper)
  add_subdirectory(speech/speakers)
  add_subdirectory(text)
  add_subdirectory(compute)
  add_subdirectory(cpu)
  add_subdirectory(gpu)
  add_subdirectory(loadgen)
  add_subdirectory(models)
endif()

# Whenever the program changes, the build fails if a folder uses one that lies above it.
if(TARGET troupe)
  set(check ${PROJECT_SOURCE_DIR}/cmake/Layers.cmake)
  add_custom_command(OUTPUT layers.checked DEPENDS troupe ${check} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${check}
    COMMAND ${CMAKE_COMMAND} -E touch layers.checked)
  add_custom_target(layers ALL DEPENDS layers.checked)
endif()
