foreach(folder layers campplus lockstep parakeet pyannote vits whisper)
  add_subdirectory(${folder})
endforeach()
