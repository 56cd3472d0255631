foreach(folder layers lockstep vits whisper)
  add_subdirectory(${folder})
endforeach()
