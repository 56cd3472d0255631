troupe_library(text
  SOURCES chinese_script.cpp languages.cpp normal_forms.cpp pattern.cpp sentences.cpp tekken.cpp
          text_file.cpp token_decoder.cpp
          token_table.cpp token_table_file.cpp token_table_maker.cpp tokenizer.cpp unigram.cpp
          unigram_file.cpp utf8.cpp vocabulary.cpp
          word_breaks.cpp word_splitter.cpp written_language.cpp
  LINKS Troupe::cld2 Troupe::digest Troupe::model_files PkgConfig::TroupeOpenCC PkgConfig::TroupePCRE2
        PkgConfig::TroupeProtobuf PkgConfig::TroupeTextcat PkgConfig::TroupeUtf8proc)
set_source_files_properties(chinese_script.cpp PROPERTIES
  COMPILE_DEFINITIONS TROUPE_OPENCC_DATA="${TroupeOpenCC_PREFIX}/share/opencc")
set_source_files_properties(written_language.cpp PROPERTIES
  COMPILE_DEFINITIONS TROUPE_TEXTCAT_DATA="${TroupeTextcat_PREFIX}/share/libexttextcat")
