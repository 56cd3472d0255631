# For the Python tests of the speaker networks.
add_executable(run_speaker_network run_speaker_network.cpp ../../gpu/one_card.cpp)
troupe_configure(run_speaker_network)
target_link_libraries(run_speaker_network PRIVATE gpu_on_host Troupe::whisper)

troupe_test(diarization SOURCES diarization_test.cpp LINKS Troupe::diarization)
