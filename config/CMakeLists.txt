troupe_library(config
  SOURCES config_file.cpp machine.cpp schema.cpp units.cpp validate.cpp yaml_document.cpp
  LINKS Troupe::base Troupe::yaml)
