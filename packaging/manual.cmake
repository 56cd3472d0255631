# Writes troupe.1.gz. The commands and flags are the program's own help, so they cannot differ.
execute_process(COMMAND ${PROGRAM} --help-all OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
string(FIND "${text}" "\nUsage: " first_command)
string(SUBSTRING "${text}" ${first_command} -1 text)
string(REPLACE "\\" "\\e" text "${text}\n")
string(REPLACE "-" "\\-" text "${text}")
string(REGEX REPLACE "\nUsage: (troupe( [a-z][a-z\\-]*)+)([^\n]*)" "\n.SS \\1\n.B \\1\n\\3\n.PP" text "${text}")
string(REGEX REPLACE "\nExamples:\n((  [^\n]*\n)+)" "\n.PP\n.nf\n\\1.fi\n" text "${text}")
# Each flag, with its help below it.
string(REGEX REPLACE "\n  ([^ ][^\n]*)\n      " "\n.TP\n.B \\1\n" text "${text}")
string(REGEX REPLACE "\n[ \n]+" "\n" text "${text}")
string(STRIP "${text}" COMMANDS)

configure_file(${CMAKE_CURRENT_LIST_DIR}/troupe.1.in troupe.1 @ONLY)
execute_process(COMMAND gzip -9 --no-name --force troupe.1 COMMAND_ERROR_IS_FATAL ANY)
