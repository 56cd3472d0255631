# The program's manual page, its completion, and its Debian package. The libraries are not in that package: they
# are static, and suit only the compiler that made them.
add_custom_command(OUTPUT troupe.1.gz DEPENDS troupe troupe.1.in manual.cmake VERBATIM
  COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:troupe> -DVERSION=${PROJECT_VERSION}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/manual.cmake)
add_custom_target(manual DEPENDS troupe.1.gz)
if(NOT CMAKE_CROSSCOMPILING)
  set_target_properties(manual PROPERTIES EXCLUDE_FROM_ALL OFF)
endif()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
set(doc_folder ${CMAKE_INSTALL_DATAROOTDIR}/doc/troupe)
install(TARGETS troupe)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/troupe.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 OPTIONAL)
install(FILES completion/troupe.bash RENAME troupe
        DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/bash-completion/completions)
install(FILES completion/troupe.zsh RENAME _troupe
        DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/zsh/vendor-completions)
install(FILES completion/troupe.fish DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/fish/vendor_completions.d)
install(FILES ../README.md ../LICENSE copyright DESTINATION ${doc_folder})
install(FILES ../config/troupe.yaml DESTINATION ${doc_folder}/config)
install(DIRECTORY ../docs DESTINATION ${doc_folder})

# Only the package has these, since they lie outside any prefix.
install(FILES troupe.service troupe-node.service DESTINATION /usr/lib/systemd/system
        COMPONENT service EXCLUDE_FROM_ALL)
install(FILES troupe.yaml DESTINATION /etc/troupe COMPONENT service EXCLUDE_FROM_ALL)
install(FILES env DESTINATION /etc/troupe PERMISSIONS OWNER_READ OWNER_WRITE
        COMPONENT service EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME troupe)
set(CPACK_PACKAGE_CONTACT "The Troupe project <troupe@localhost>" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "speech to text and text to speech, for many callers at once")
set(CPACK_PACKAGE_DESCRIPTION
    "Troupe runs speech models and voices from the command line, as a\nserver for OpenAI's audio APIs and Wyoming, or as a cluster.")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_COMPONENTS_ALL program service)
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION sound)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The first is for downloads. The second is linked by a program inside ours, where no scan sees it.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ca-certificates, libespeak-ng1")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
foreach(file conffiles postinst prerm)
  list(APPEND CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_SOURCE_DIR}/${file})
endforeach()
include(CPack)
