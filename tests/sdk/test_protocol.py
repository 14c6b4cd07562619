"""The protocol's rules, with a scripted engine."""

import openai
from openai.types import Model
from support import MODEL, BoothTest, blocks
from websockets.exceptions import ConnectionClosedError, InvalidStatus
from websockets.sync.client import connect


def sentences(call):
    return "".join(call.deltas("output_transcript")).count(".")


class Sessions(BoothTest):
    def test_a_recording_sent_at_once_to_a_slow_engine_is_all_interpreted_before_the_close(self):
        self.serve_scripted("--fault slow")
        call = self.connect(model="my model")
        self.assertEqual(call.events[0].session.model, "my model")
        # One event, larger than a frame of booth's own protocol may be.
        call.send(blocks(24), chunk=10**6)
        call.close()
        self.assertEqual((sentences(call), call.deltas("input_transcript"), call.errors()), (24, [], []))

    def test_a_close_with_no_audio_is_answered(self):
        self.serve_scripted()
        call = self.connect()
        call.close()
        self.assertEqual([event.type for event in call.events], ["session.created", "session.closed"])

    def test_the_target_changes_in_mid_stream(self):
        self.serve_scripted()
        call = self.connect()
        call.send(blocks(2))
        call.session.update(session={"audio": {"output": {"language": "zh"}}})
        call.send(blocks(2))
        call.close()
        self.eventually(lambda: self.sessions()[0]["state"] == "finished")
        transcript = self.client.get(f"http://{self.address}/api/sessions/{self.sessions()[0]['id']}", cast_to=object)
        self.assertEqual(list(dict.fromkeys(row["direction"] for row in transcript["segments"])), ["zh-en", "en-zh"])

    def test_a_second_speaker_is_told_that_booth_is_busy_and_gets_in_once_the_first_hangs_up(self):
        self.serve_scripted()
        first = self.connect()
        first.send(blocks(2))
        first.until("session.output_transcript.delta")
        second = self.connect()
        error = second.until("error").error
        self.assertEqual((error.code, error.type), ("busy", "server_error"))
        self.assertIn("another tab or program is speaking", error.message)

        first.connection.close()
        self.eventually(lambda: [session["state"] for session in self.sessions()] == ["finished"])
        second.session.update(session={})
        second.send(blocks(3))
        second.close()
        self.assertEqual((sentences(second), second.errors()), (3, ["busy"]))

    def test_a_client_that_sends_no_audio_leaves_the_floor_free_and_stores_nothing(self):
        self.serve_scripted()
        idle = self.connect()
        idle.session.update(session={"audio": {"output": {"language": "en"}}})
        idle.until("session.updated")
        call = self.connect()
        call.send(blocks(2))
        call.close()
        idle.close()
        self.assertEqual((sentences(call), call.errors(), idle.errors()), (2, [], []))
        self.eventually(lambda: [session["state"] for session in self.sessions()] == ["finished"])

    def test_a_bad_event_is_an_error_and_the_session_goes_on(self):
        self.serve_scripted()
        call = self.connect()
        call.socket.send("{")
        call.socket.send(b"\0\0")
        call.socket.send('{"type": "response.create"}')
        call.session.input_audio_buffer.append(audio="not Base64")
        call.session.update(session={"audio": {"input": {"transcription": {"model": "any", "language": "zh"}}}})
        call.send(blocks(2))
        call.close()
        codes = ["invalid_json", "invalid_event", "invalid_event", "invalid_value", "unknown_parameter"]
        self.assertEqual((call.errors(), sentences(call)), (codes, 2))

    def test_an_event_over_the_limit_is_refused_by_name(self):
        self.serve_scripted()
        call = self.connect()
        # The header of a text frame of 32 MiB is enough.
        call.socket.socket.sendall(b"\x81\xff" + (32 << 20).to_bytes(8) + b"mask")
        self.assertEqual(call.next().error.code, "frame_too_large")
        self.assertRaises(ConnectionClosedError, call.next)
        self.assertEqual(call.socket.close_code, 1009)

    def test_an_engine_that_cannot_start_is_an_error_with_its_cause(self):
        self.serve_scripted("--fault crash")
        call = self.connect()
        call.send(blocks(2))
        call.close()
        self.assertEqual(call.errors(), ["engine_failed"])
        self.assertIn("cannot open model.gguf", call.events[1].error.message)

    def test_a_booth_that_is_told_to_end_says_so_and_closes_in_good_order(self):
        self.serve_scripted()
        call = self.connect()
        call.send(blocks(2))
        call.until("session.output_transcript.delta")
        self.booth.terminate()
        call.until_closed()
        self.assertEqual(call.errors(), ["shutting_down"])


class Http(BoothTest):
    def setUp(self):
        self.serve_scripted()

    def test_the_model_is_listed_and_the_rest_of_the_api_says_that_it_is_not_here(self):
        [model] = self.client.models.list().data
        self.assertEqual(Model.model_validate(model.to_dict(), strict=True).id, MODEL)
        self.assertEqual(self.client.models.retrieve(MODEL), model)
        with self.assertRaisesRegex(openai.NotFoundError, "take any key"):
            self.client.realtime.translations.client_secrets.create(session={"model": MODEL})

    def test_host_and_origin_must_be_this_server(self):
        for headers in {"Origin": "https://example.com"}, {"Origin": "null"}, {"Host": "example.com"}:
            self.assertRaises(openai.PermissionDeniedError, self.client.models.list, extra_headers=headers)
            with self.assertRaises(InvalidStatus) as refused:
                self.connect(**headers)
            self.assertEqual(refused.exception.response.status_code, 403)
        self.connect(Origin=f"http://{self.address}").close()

    def test_a_browser_gets_the_subprotocol_realtime_and_never_its_key(self):
        offers = ["openai-insecure-api-key.secret", "realtime"]
        with connect(f"ws://{self.address}/v1/realtime/translations", subprotocols=offers, proxy=None) as socket:
            self.assertEqual(socket.subprotocol, "realtime")
            self.assertNotIn("secret", str(socket.response.headers) + socket.recv())
