troupe_test(models
  SOURCES vits_test.cpp whisper_alignment_test.cpp whisper_network_test.cpp
  LINKS Troupe::cpu Troupe::vits_network Troupe::whisper_network)

# For tests/heavy/test_lockstep.py. Its "cuda" is the stand-in.
add_executable(lockstep_logits lockstep_logits.cpp ../gpu/one_card.cpp)
troupe_configure(lockstep_logits)
target_link_libraries(lockstep_logits PRIVATE gpu_on_host Troupe::lockstep_family)

# For tests/heavy/test_silero.py.
add_executable(silero_probabilities silero_probabilities.cpp)
troupe_configure(silero_probabilities)
target_link_libraries(silero_probabilities PRIVATE Troupe::silero_family)

# For tests/heavy/test_pocket.py. Its "cuda" is the stand-in too.
add_executable(pocket_latents pocket_latents.cpp ../gpu/one_card.cpp)
troupe_configure(pocket_latents)
target_link_libraries(pocket_latents PRIVATE gpu_on_host Troupe::pocket_family)

# For tests/heavy/test_kokoro.py. Its "cuda" is the stand-in.
add_executable(kokoro_samples kokoro_samples.cpp ../gpu/one_card.cpp)
troupe_configure(kokoro_samples)
target_link_libraries(kokoro_samples PRIVATE gpu_on_host Troupe::kokoro_family)
