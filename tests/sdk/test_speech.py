"""The whole way, with the real Whisper and the real voice."""

import base64
from array import array

from support import BYTES_A_SECOND, MODELS, BoothTest, clip


class Speech(BoothTest):
    def test_chinese_is_detected_and_comes_back_as_english_text_and_speech(self):
        # Started for another source, so that the Chinese has to be detected.
        self.serve("--engine", "whisper", "--direction", "de-en", "--models-dir", MODELS)
        call = self.connect()

        call.session.update(session={"audio": {"output": {"language": "es"}}}, event_id="spanish")
        error = call.until("error").error
        self.assertEqual((error.code, error.event_id), ("unsupported_language", "spanish"))
        self.assertIn('cannot translate into "es", only into en', error.message)

        audio = {"input": {"transcription": {"model": "gpt-realtime-whisper"}}, "output": {"language": "en"}}
        call.session.update(session={"audio": audio})
        self.assertEqual(call.until("session.updated").session.audio.output.language, "en")
        call.send(clip("zh.wav"))
        call.close()

        self.assertEqual(call.errors(), ["unsupported_language"])
        self.assertIn("图书馆", "".join(call.deltas("input_transcript")))
        self.assertRegex("".join(call.deltas("output_transcript")), "library.* home")
        speech = b"".join(map(base64.b64decode, call.deltas("output_audio")))
        self.assertTrue(3 < len(speech) / BYTES_A_SECOND < 15, len(speech))
        self.assertGreater(max(array("h", speech)), 3_000)
        self.eventually(lambda: self.sessions()[0]["state"] == "finished")
        self.assertEqual((self.sessions()[0]["direction"], self.sessions()[0]["ledger"]["dropped_ms"]), ("auto-en", 0))
