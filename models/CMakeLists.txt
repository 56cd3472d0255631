foreach(folder layers campplus kokoro lockstep parakeet pocket pyannote silero vits whisper)
  add_subdirectory(${folder})
endforeach()
