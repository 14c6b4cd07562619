"""The two routes for files."""

import openai
from openai.types.audio import TranscriptionDiarized, TranscriptionVerbose, TranslationVerbose
from support import MODELS, ROOT, BoothTest

ZH, EN = ROOT / "tests/data/zh.wav", ROOT / "tests/data/en.wav"


class Files(BoothTest):
    def test_real_speech_comes_back_in_every_format(self):
        self.serve("--engine", "whisper", "--no-voice", "--models-dir", MODELS)
        transcribe, translate = self.client.audio.transcriptions.create, self.client.audio.translations.create

        options = {"response_format": "verbose_json", "timestamp_granularities": ["word", "segment"]}
        heard = TranscriptionVerbose.model_validate(transcribe(model="whisper-1", file=EN, **options).to_dict())
        self.assertEqual((heard.language, round(heard.duration, 1)), ("english", 4.5))
        self.assertEqual(
            [word.word.lower() for word in heard.words[:2] + heard.words[-1:]], ["good", "morning", "railway"]
        )
        times = [time for word in heard.words for time in (word.start, word.end)]
        self.assertTrue(times == sorted(times) and times[0] < 1 < 3 < times[-1] <= heard.segments[-1].end, times)
        self.assertIn("图书馆", transcribe(model="any", file=ZH, language="zh").text)

        english = translate(model="any", file=ZH, response_format="verbose_json")
        self.assertRegex(TranslationVerbose.model_validate(english.to_dict()).text, "library.* home")
        self.assertEqual([session["title"] for session in self.sessions()], ["zh.wav", "zh.wav", "en.wav"])

    def test_the_other_formats_and_the_stream(self):
        self.serve_scripted()
        for create, letter in (
            (self.client.audio.transcriptions.create, "s"),
            (self.client.audio.translations.create, "t"),
        ):
            self.assertRegex(create(model="any", file=ZH).text, rf"^{letter}\d+\.? {letter}\d+")
            self.assertRegex(create(model="any", file=ZH, response_format="text"), rf"^{letter}\d+.*\n$")
            self.assertRegex(
                create(model="any", file=ZH, response_format="srt"), rf"^1\n00:00:0\d,\d+ --> .*\n{letter}"
            )
            self.assertRegex(create(model="any", file=ZH, response_format="vtt"), r"^WEBVTT\n\n1\n00:00:0\d\.\d+ -->")
        transcribe = self.client.audio.transcriptions.create
        diarized = transcribe(model="any", file=ZH, response_format="diarized_json")
        self.assertEqual(TranscriptionDiarized.model_validate(diarized.to_dict()).segments[0].speaker, "unknown")
        *deltas, done = transcribe(model="any", file=ZH, stream=True)
        self.assertEqual(["".join(event.delta for event in deltas), done.text], [diarized.text] * 2)

    def test_a_fault_is_an_error_that_names_its_cause(self):
        self.serve_scripted()
        transcribe = self.client.audio.transcriptions.with_raw_response.create
        for options, words in [
            ({"file": ("notes.mp3", b"Minutes" * 100)}, "notes.mp3: it is not audio"),
            ({"file": ZH, "language": "Elvish"}, "language must be"),
            ({"file": ZH, "language": "yue"}, "large-v3"),
            ({"file": ZH, "response_format": "pdf"}, "response_format must be"),
        ]:
            with self.assertRaisesRegex(openai.BadRequestError, words):
                transcribe(model="any", **options)
        cut = transcribe(model="any", file=("cut.wav", ZH.read_bytes()[:120_000]))
        self.assertIn("cut short", cut.headers["x-booth-shortfall"])
