"""The glossary on the whisper engine: terms that were said come through, and no others do."""

import random
import tempfile
from collections.abc import Iterator
from pathlib import Path

from bench.harness import ROOT, Bench, Check, Row

CLIP = "fleurs-zh"
# Chosen by a model from the recording's references: its names, and its least common nouns.
SPOKEN = {
    "关税": "tariff",
    "亚马逊河": "Amazon",
    "中美洲": "Central America",
    "学科": "discipline",
    "豹猫": "ocelot",
    "夜视": "night vision",
    "旅行代理商": "travel agent",
    "自由泳": "freestyle",
    "英联邦运动会": "Commonwealth Games",
    "极夜": "polar night",
    "阿根廷": "Argentina",
    "马球": "polo",
    "恐龙": "dinosaur",
    "绒毛": "down",
    "篇章": "chapter",
    "博客": "blog",
    "辛特拉": "Sintra",
    "罗卡角": "Cabo da Roca",
    "萨格勒布": "Zagreb",
    "贝尔格莱德": "Belgrade",
}
# Half of these sound like something that is said.
UNSPOKEN = {
    "官司": "lawsuit",
    "雪橇": "sled",
    "麻雀": "sparrow",
    "鸡翼": "chicken wing",
    "铁矿": "iron ore",
    "鲸鱼": "whale",
    "基因": "gene",
    "酒精": "alcohol",
    "荣耀": "glory",
    "宽带": "broadband",
    "区块链": "blockchain",
    "撒哈拉": "Sahara",
    "布达佩斯": "Budapest",
    "量子计算": "quantum computing",
    "长颈鹿": "giraffe",
    "马拉松": "marathon",
    "冰川": "glacier",
    "芭蕾": "ballet",
    "小提琴": "violin",
    "委内瑞拉": "Venezuela",
}
MOST_TERMS = 5_000
# Real words, to fill a glossary to its limit.
PHRASES = ROOT / "crates/voice/data/phrases.txt"


def fillers(reference: str, count: int) -> list[str]:
    words = {line.split()[0] for line in PHRASES.read_text(encoding="utf-8").splitlines() if line[:1] not in ("", "#")}
    unsaid = sorted(word for word in words - UNSPOKEN.keys() if len(word) > 1 and word not in reference)
    return random.Random(0).sample(unsaid, count)


def texts(bench: Bench, terms: dict[str, str], latency: str) -> tuple[str, str]:
    """All the source, both as it was committed and as it was corrected, and all the translation in lower case."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "terms.csv"
        file.write_text("".join(f"{term},{english}\n" for term, english in terms.items()), encoding="utf-8")
        events = bench.events(CLIP, "zh-en", latency, f"{len(terms)}-terms", "--glossary", str(file))
    turns, segments = ([event for event in events if event["type"] == kind] for kind in ("turn", "segment"))
    source = "".join(event["src"] for event in [*turns, *segments])
    return source, "".join(segment["tgt"] for segment in segments).lower()


def measure(bench: Bench, latency: str, more: list[str]) -> Iterator[Row]:
    terms = SPOKEN | UNSPOKEN | dict.fromkeys(more, "")
    source, translation = texts(bench, terms, latency)
    subject = f"`{CLIP}`, `{latency}`, {len(terms)} terms"
    heard = sum(term in source for term in SPOKEN)
    translated = sum(english.lower() in translation for english in SPOKEN.values())
    invented = [term for term in [*UNSPOKEN, *more] if term in source]
    invented += [english for english in UNSPOKEN.values() if f" {english.lower()} " in translation]
    yield Row(subject, "Spoken terms in the transcript, %", 100 * heard / len(SPOKEN), at_least=None if more else 90)
    yield Row(subject, "In the translation, %", 100 * translated / len(SPOKEN), at_least=None if more else 60)
    yield Row(subject, " ".join(["Other terms that appear", *invented]), len(invented), at_most=0)


def glossary(bench: Bench) -> Iterator[Row]:
    for latency in ("balanced", "sentence"):
        yield from measure(bench, latency, [])
    reference = "".join(segment["transcript"] for segment in bench.clips[CLIP]["segments"])
    yield from measure(bench, "balanced", fillers(reference, MOST_TERMS - len(SPOKEN) - len(UNSPOKEN)))


CHECKS: dict[str, Check] = {"glossary": glossary}
