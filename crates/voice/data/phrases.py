"""Prints phrases.txt from the package pypinyin: pip install pypinyin==0.55.0 && python3 phrases.py > phrases.txt"""

import importlib

MAX_PHRASE = 4
HEADER = """\
# Phrases in which a character has another reading than its usual one. Made by phrases.py: edit corrections.txt instead.
# From pypinyin and phrase-pinyin-data, Copyright (c) 2016 mozillazg, 闲耘, under the MIT licence (see LICENSE-MIT)."""


def main() -> None:
    phrases = importlib.import_module("pypinyin.phrases_dict").phrases_dict
    characters = importlib.import_module("pypinyin.pinyin_dict").pinyin_dict
    numbered = importlib.import_module("pypinyin.contrib.tone_convert").to_tone3
    print(HEADER)
    for phrase, choices in sorted(phrases.items()):
        reading = [choice[0] for choice in choices]
        usual = [characters.get(ord(character), "").split(",")[0] for character in phrase]
        # The tones of 一 and 不 follow rules. The other three have rules too, to which any listed word is an exception.
        differs = any(
            c in "长得为" or (c not in "一不" and a != b) for c, a, b in zip(phrase, reading, usual, strict=False)
        )
        if differs and len(phrase) == len(reading) <= MAX_PHRASE:
            print(phrase, *(numbered(syllable, v_to_u=True) for syllable in reading))


if __name__ == "__main__":
    main()
