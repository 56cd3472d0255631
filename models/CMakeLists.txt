foreach(folder layers campplus lockstep parakeet pyannote silero vits whisper)
  add_subdirectory(${folder})
endforeach()
