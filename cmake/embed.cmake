# The script behind troupe_embed: it writes OUTPUT, a source file that holds the FILES of FOLDER.
set(entries "")
foreach(name IN LISTS FILES)
  file(READ ${FOLDER}/${name} digits HEX)
  string(LENGTH "${digits}" size)
  math(EXPR size "${size} / 2")
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${digits}")
  string(APPEND entries "      {\"${name}\", {\"${bytes}\", ${size}}},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"${HEADER}\"

const std::map<std::string_view, std::string_view>& ${FUNCTION}() {
  // NOLINTBEGIN
  static const std::map<std::string_view, std::string_view> files{
${entries}  };
  // NOLINTEND
  return files;
}
")
