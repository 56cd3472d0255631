#pragma once

#include <array>

#include "server/handler.hpp"

// Every route. server/openapi.json describes them for callers.
namespace troupe::server {

Handling transcribe(Call& call);
Handling translate(Call& call);
Handling format_transcript(Call& call);
Handling align(Call& call);
Handling speak(Call& call);
Handling open_realtime(Call& call);
Handling issue_secret(Call& call);

/// Accepts an API key or a client secret, in a header or in a browser's subprotocol. It sets the
/// caller, and puts the settings that came with a secret in `call.argument`.
void identify_for_realtime(Call& call);

Handling list_models(Call& call);
Handling show_model(Call& call);
Handling load_model(Call& call);
Handling reload_model(Call& call);
Handling unload_model(Call& call);
Handling list_audio_models(Call& call);

Handling list_voices(Call& call);
Handling add_voice(Call& call);
Handling delete_voice(Call& call);

Handling show_request(Call& call);
Handling cancel_request(Call& call);
Handling show_state(Call& call);
Handling show_timeline(Call& call);
Handling show_health(Call& call);
Handling show_metrics(Call& call);

Handling show_openapi(Call& call);
Handling show_console(Call& call);

struct Route {
  enum Guard { needs_key, needs_admin, takes_secret, open };

  std::string_view method;
  std::string_view path;  ///< {id} stands for any text, slashes included.
  Handling (*handle)(Call&);
  Guard guard = needs_key;
};

/// The first that fits is taken.
inline constexpr std::array routes{
    Route{"POST", "/v1/audio/transcriptions", transcribe},
    Route{"POST", "/v1/audio/translations", translate},
    Route{"POST", "/v1/audio/alignments", align},
    Route{"POST", "/v1/audio/speech", speak},
    Route{"POST", "/v1/transcripts/format", format_transcript},
    Route{"GET", "/v1/realtime", open_realtime, Route::takes_secret},
    Route{"POST", "/v1/realtime/client_secrets", issue_secret},
    Route{"GET", "/v1/audio/models", list_audio_models},
    Route{"GET", "/v1/audio/voices", list_voices},
    Route{"POST", "/v1/audio/voices", add_voice},
    Route{"DELETE", "/v1/audio/voices/{id}", delete_voice},
    Route{"GET", "/v1/models", list_models},
    Route{"POST", "/v1/models/{id}/load", load_model, Route::needs_admin},
    Route{"POST", "/v1/models/{id}/reload", reload_model, Route::needs_admin},
    Route{"POST", "/v1/models/{id}/unload", unload_model, Route::needs_admin},
    Route{"GET", "/v1/models/{id}", show_model},
    Route{"POST", "/v1/requests/{id}/cancel", cancel_request},
    Route{"GET", "/v1/requests/{id}", show_request},
    Route{"GET", "/v1/state", show_state, Route::needs_admin},
    Route{"GET", "/v1/timeline", show_timeline, Route::needs_admin},
    Route{"GET", "/metrics", show_metrics, Route::needs_admin},
    Route{"GET", "/openapi.json", show_openapi},
    Route{"GET", "/health", show_health, Route::open},
    Route{"GET", "/", show_console, Route::open},
    Route{"GET", "/console/{id}", show_console, Route::open},
};

/// Checks who calls, finds the route, and turns whatever goes wrong into a reply. The request is
/// logged and counted once, as it ends.
std::unique_ptr<Exchange> open_exchange(Service& service, RequestHead head);

}  // namespace troupe::server
