# Only this program links eSpeak NG. The library carries its bytes, and runs them as a child.
add_executable(troupe-espeak main.cpp)
troupe_configure(troupe-espeak)
target_link_libraries(troupe-espeak PRIVATE PkgConfig::TroupeEspeak)
target_link_options(troupe-espeak PRIVATE -s)
set_target_properties(troupe-espeak PROPERTIES EXCLUDE_FROM_ALL ON DEBUG_POSTFIX "")
troupe_embed(espeak_program
  HEADER text/espeak/program.hpp FUNCTION troupe::text::built_in_programs
  FOLDER $<TARGET_FILE_DIR:troupe-espeak> FILES troupe-espeak)

troupe_library(espeak SOURCES espeak.cpp LINKS Troupe::children Troupe::espeak_program)
