# A glob's own CONFIGURE_DEPENDS would leave every build with work to do, and so never silent.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS console)
file(GLOB files RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  openapi.json console/*.html console/*.css console/*.js console/*.svg)
troupe_embed(built_in_files HEADER server/built_in_files.hpp FUNCTION troupe::server::built_in_files
             FOLDER ${CMAKE_CURRENT_SOURCE_DIR} FILES ${files})

troupe_library(server
  SOURCES access.cpp allowance.cpp
          catalogue.cpp file_routes.cpp form.cpp form_handler.cpp format_route.cpp handler.cpp
          job.cpp json_fields.cpp metrics.cpp model_routes.cpp operation_routes.cpp
          outcome.cpp own_voices.cpp replies.cpp
          routed_exchange.cpp server.cpp speaker_sample.cpp speech_order.cpp speech_route.cpp
          transcript_json.cpp transcript_replies.cpp
          transcription_order.cpp transcription_routes.cpp upload.cpp uploaded_audio.cpp
          voice_choice.cpp voice_routes.cpp warnings_header.cpp
          http/connection.cpp http/listener.cpp http/multipart.cpp http/syntax.cpp http/talk.cpp
          http/websocket.cpp http/wire.cpp
          realtime/conversation.cpp realtime/responses.cpp realtime/routes.cpp realtime/session.cpp
          wyoming/conversation.cpp wyoming/framing.cpp wyoming/info.cpp wyoming/recognition.cpp
          wyoming/synthesis.cpp
  LINKS Troupe::audio_file Troupe::built_in_files Troupe::runtime Troupe::whisper
        Troupe::json_parser CURL::libcurl OpenSSL::SSL PkgConfig::TroupePrometheus)
set_source_files_properties(operation_routes.cpp PROPERTIES
  COMPILE_DEFINITIONS TROUPE_VERSION="${PROJECT_VERSION}")
# A client can set off a needless assertion in Beast 1.81, with an empty chunked body sent slowly.
set_source_files_properties(http/wire.cpp PROPERTIES COMPILE_DEFINITIONS BOOST_DISABLE_ASSERTS)
# With sanitizers, optimising Beast takes far longer than its tests do.
target_compile_options(troupe_server PRIVATE $<$<CONFIG:Sanitized>:-O0>)
