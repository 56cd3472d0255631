foreach(folder layers campplus lockstep parakeet pocket pyannote silero vits whisper)
  add_subdirectory(${folder})
endforeach()
