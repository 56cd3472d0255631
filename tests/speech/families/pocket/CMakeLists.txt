troupe_test(pocket SOURCES stages_test.cpp text_parts_test.cpp voices_test.cpp
  LINKS Troupe::pocket_family)
