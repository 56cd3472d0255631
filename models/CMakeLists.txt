foreach(folder layers lockstep parakeet vits whisper)
  add_subdirectory(${folder})
endforeach()
