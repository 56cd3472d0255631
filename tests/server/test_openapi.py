"""/openapi.json is valid, and true of the server."""

import re

import jsonschema
import openapi_spec_validator
import pytest

from support.building import ROOT
from support.raw_client import SPEECH, TRANSCRIPTIONS, RawClient, form


@pytest.fixture(scope="module")
def document(server):
    return RawClient(server).get("/openapi.json").json()


def closed(part):
    """Callers should expect new keys, but the server must send none that is not described."""
    if not isinstance(part, dict):
        return [closed(each) for each in part] if isinstance(part, list) else part
    strict = {"additionalProperties": False} if "properties" in part else {}
    return strict | {name: closed(each) for name, each in part.items()}


def check(document, method, route, reply):
    responses = document["paths"][route][method]["responses"]
    response = responses.get(str(reply.status), responses["default"])
    if "$ref" in response:
        response = document["components"]["responses"][response["$ref"].rpartition("/")[2]]
    kind = reply.headers["content-type"].partition(";")[0]
    schema = closed(response["content"][kind]["schema"] | {"components": document["components"]})
    if kind == "text/event-stream":
        values = reply.events
    else:
        values = [reply.json() if kind == "application/json" else reply.body.decode()]
    assert values
    for value in values:
        jsonschema.Draft202012Validator(schema).validate(value)


def test_it_is_valid(document, http):
    openapi_spec_validator.OpenAPIV31SpecValidator(document).validate()
    assert document["info"]["version"] == http.state()["server"]["version"]


def test_it_has_every_route_but_the_consoles(document):
    source = (ROOT / "server/routes.hpp").read_text()
    routes = re.findall(r'Route{"(\w+)", "(\S+)", (?!show_console)\w+(?:, Route::(\w+))?', source)
    security = {"open": "[]", "needs_admin": "[{'adminKey': []}, {}]"}
    assert {
        (method.lower(), path, security.get(guard, "None")) for method, path, guard in routes
    } == {
        (method, path, str(operation.get("security")))
        for path, operations in document["paths"].items()
        for method, operation in operations.items()
    }


def test_every_reply_to_a_get_fits(document, http, speech):
    ids = {"models": "whisper-1", "requests": http.transcribe(speech).headers["x-request-id"]}
    for route in (path for path, methods in document["paths"].items() if "get" in methods):
        if route == "/v1/realtime":
            continue
        reply = http.get(route.format(id=ids.get(route.split("/")[-2])))
        assert reply.status == 200
        check(document, "get", route, reply)


def test_replies_about_models_and_cancelling_fit(document, http, silence):
    for action in "load", "reload", "unload":
        for name in "second", "unknown":
            route = f"/v1/models/{{id}}/{action}"
            check(document, "post", route, http.post(route.format(id=name)))
    with http.stall(form(silence), {"X-Request-Id": "described"}):
        reply = http.post("/v1/requests/described/cancel")
    assert reply.status == 200
    check(document, "post", "/v1/requests/{id}/cancel", reply)


@pytest.mark.parametrize("stream", ["false", "true"])
def test_every_format_fits(document, http, speech, stream):
    fields = document["components"]["schemas"]["Form"]["properties"]
    lists = ["include[]", "timestamp_granularities[]"]
    everything = {name: fields[name]["items"]["enum"] for name in lists}
    cut_off = speech.read_bytes()[:50_000]
    for name in fields["response_format"]["enum"]:
        reply = http.transcribe(cut_off, response_format=name, stream=stream, **everything)
        assert reply.status == (400 if stream == "true" and name in ("srt", "vtt") else 200)
        check(document, "post", TRANSCRIPTIONS, reply)


def test_an_alignment_fits(document, http, speech):
    route = "/v1/audio/alignments"
    with http.begin(form(speech, script="He might even have been"), path=route) as connection:
        reply = connection.reply()
    assert reply.json()["unscripted"]
    check(document, "post", route, reply)


def test_speech_fits(document, http):
    fields = document["components"]["schemas"]["Speech"]["properties"]
    for name in fields["response_format"]["enum"]:
        reply = http.speak("Hi.", response_format=name, stream_format="sse")
        assert reply.status == 200
        check(document, "post", SPEECH, reply)
