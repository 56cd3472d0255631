"""With several keys, none can see, end or crowd out another's work."""

import json
from contextlib import ExitStack

import pytest
from websockets.exceptions import InvalidStatus

from support.live import raw, realtime
from support.raw_client import RawClient, form, head, upload_head
from support.server import Server, eventually

KEYS = "--api-key", "first,second", "--admin-key", "operator"
SECRETS = "/v1/realtime/client_secrets"
ADMIN_ROUTES = [
    *(("GET", path) for path in ("/v1/state", "/v1/timeline", "/metrics")),
    *(("POST", f"/v1/models/whisper-1/{action}") for action in ("unload", "load", "reload")),
]


def client_with(key: str, server: Server) -> RawClient:
    return RawClient(server, {"Authorization": f"Bearer {key}"})


def clients_of(server: Server) -> list[RawClient]:
    return [client_with(key, server) for key in ("first", "second", "operator")]


@pytest.fixture(scope="module")
def clients(troupe):
    with Server(troupe, *KEYS) as server:
        yield clients_of(server)


def assert_refused_the_admins_routes(client: RawClient) -> None:
    for method, path in ADMIN_ROUTES:
        assert client.request(method, path).error(403)["code"] == "admin_key_needed"
    assert client.get("/v1/models/whisper-1").json()["status"] == "ready"


def assert_granted_the_admins_routes(client: RawClient) -> None:
    assert [client.request(*route).status for route in ADMIN_ROUTES] == [200] * len(ADMIN_ROUTES)


def own_id_of(admin: RawClient, caller: str) -> str:
    def look():
        records = admin.state()["request_registry"]["active_requests"]
        return next((each["request_id"] for each in records if each["caller"] == caller), None)

    return eventually(look)


def test_models_and_the_whole_state_are_the_admins(clients):
    first, _, admin = clients
    assert_refused_the_admins_routes(first)
    assert_granted_the_admins_routes(admin)


def test_several_keys_and_no_admin_key_leave_nobody_in_charge(start):
    assert_refused_the_admins_routes(client_with("a", start("--api-key", "a,b").server))


def test_a_lone_key_has_every_right_until_there_is_an_admin_key(start):
    assert_granted_the_admins_routes(client_with("a", start("--api-key", "a").server))
    server = start("--api-key", "a", env={"TROUPE_ADMIN_KEY": "b"}).server
    assert_refused_the_admins_routes(client_with("a", server))
    assert_granted_the_admins_routes(client_with("b", server))


def test_an_admin_key_alone_leaves_the_work_open_to_all(start, silence):
    anybody = start(settings={"admin_keys": ["b"]})
    admin = client_with("b", anybody.server)
    assert_refused_the_admins_routes(anybody)
    assert_granted_the_admins_routes(admin)
    for sender, status in (anybody, 200), (admin, 404):
        reply = sender.transcribe(silence)
        assert reply.status == 200
        assert anybody.get(f"/v1/requests/{reply.headers['x-request-id']}").status == status


def test_anothers_request_is_as_if_it_were_not_there(clients, hours):
    first, second, admin = clients
    with first.begin(form(hours), {"X-Request-Id": "mine"}) as work:
        own_id = own_id_of(admin, "key 1")
        unknown = "req_" + "0" * 24
        for method, path in ("GET", "/v1/requests/{}"), ("POST", "/v1/requests/{}/cancel"):
            for known in own_id, "mine":
                refusal = second.request(method, path.format(known)).error(404)
                for_none = second.request(method, path.format(unknown)).error(404)
                assert json.dumps(refusal).replace(known, unknown) == json.dumps(for_none)
        for client in first, admin:
            assert client.get(f"/v1/requests/{own_id}").json()["finish_reason"] != "cancelled"
        assert admin.post("/v1/requests/mine/cancel").json()["cancelled"] == 1
        work.reply().error(499)
    second.get(f"/v1/requests/{own_id}").error(404)
    admin.await_idle()


def test_two_keys_may_choose_the_same_id(clients, silence):
    first, second, _ = clients
    body, same = form(silence), {"X-Request-Id": "same"}
    with first.stall(body, same) as kept, second.stall(body, same) as cancelled:
        assert second.post("/v1/requests/same/cancel").json()["cancelled"] == 1
        assert kept.send(body[-1:]).reply().status == 200
        cancelled.send(body[-1:]).reply().error(499)


def test_each_key_has_its_own_client_secrets_and_they_act_for_it(start, speech):
    server = start(*KEYS).server
    first, second, admin = clients_of(server)
    with first.connect() as connection:
        replies = [
            connection.send(head("POST", SECRETS, first.headers)).reply() for _ in range(1025)
        ]
    assert [reply.status for reply in replies] == [200] * 1024 + [429]

    with realtime(server, second.post(SECRETS).json()["value"]) as call:
        call.say(raw(speech)[:4800])
        cancel = f"/v1/requests/{own_id_of(admin, 'key 2')}/cancel"
        first.post(cancel).error(404)
        assert second.post(cancel).status == 200
    client_with(admin.post(SECRETS).json()["value"], server).get("/v1/state").error(401)


def test_one_key_cannot_take_all_of_max_requests(start, silence):
    server = start(*KEYS, settings={"max_requests": 6}).server
    first, second, _ = clients_of(server)
    with ExitStack() as held:
        for _ in range(2):
            held.enter_context(first.stall(form(silence)))
            held.enter_context(realtime(server, "first"))
        assert "other keys" in first.transcribe(silence).error(429)["message"]
        with pytest.raises(InvalidStatus, match="429"), realtime(server, "first"):
            pass
        assert second.transcribe(silence).status == 200


def test_one_key_cannot_take_all_of_the_upload_budget(start, silence):
    first, second, admin = clients_of(start(*KEYS, settings={"upload_budget": "600kB"}).server)
    with first.connect() as too_large:
        error = too_large.send(upload_head(400_001, first.headers)).reply().error(413)
        assert "one key's part" in error["message"]
    with first.stall(form(bytes(399_000))):
        eventually(lambda: admin.state()["server"]["upload_bytes"] > 398_000)
        assert first.transcribe(silence).error(503)["code"] == "no_room"
        assert second.transcribe(silence).status == 200


@pytest.mark.parametrize("has_key", [True, False])
def test_nobody_can_take_all_of_max_connections(start, silence, has_key):
    anybody = start(*KEYS, settings={"max_connections": 8})
    first, second, admin = clients_of(anybody.server)
    greedy, route = (first, ("POST", SECRETS)) if has_key else (anybody, ("GET", "/health"))
    unfinished = head(*route, greedy.headers | {"Content-Length": 2, "Expect": "100-continue"})
    with ExitStack() as held:
        connections = [held.enter_context(greedy.connect()) for _ in range(8)]
        statuses = [each.send(unfinished).read_head().status for each in connections]
        assert statuses == [100] * 5 + [503] * 3
        assert second.transcribe(silence).status == 200
        assert admin.get("/v1/state").status == 200


def test_the_lists_that_open_webui_asks_for_without_its_key_stay_closed(clients):
    first, _, _ = clients
    for path in "/v1/audio/voices", "/v1/audio/models":
        assert RawClient(first.server).get(path).error(401)["code"] == "invalid_api_key"
        assert first.get(path).status == 200


def test_troupe_load_needs_only_an_ordinary_key(clients, troupe, speech):
    url = clients[0].server.url
    done = troupe.run("load", speech, "--url", url, "--api-key", "second", "--requests=2", "--json")
    assert json.loads(done.stdout)["completed"] == 2
