#include "check.h"
#include "sounds.h"

using namespace booth;

TEST(silence_a_constant_and_dither_are_not_heard) {
    CHECK(!Ear().hears(Audio(BLOCK)));
    CHECK(!Ear().hears(Audio(BLOCK, 0.2f)));
    CHECK(!Ear().hears(hiss(BLOCK, 2)));
    CHECK(!Ear().hears(tone(1)));
}

TEST(a_steady_tone_stays_audible_however_quiet) {
    for (const float peak : {20.0f, 20000.0f}) {
        Ear ear;
        const Audio block = tone(BLOCK, peak);
        for (int count = 0; count < 50; ++count) CHECK(ear.hears(block));
    }
}

TEST(a_quiet_speaker_is_heard_straight_after_a_loud_one) {
    Ear ear;
    ear.hears(syllables(BLOCK, 20000));
    ear.hears(hiss(BLOCK, 10));
    CHECK(ear.hears(syllables(BLOCK, 60)));
}

TEST(room_noise_after_speech_is_a_pause) {
    Ear ear;
    CHECK(ear.hears(syllables(BLOCK, 4000)));
    for (int count = 0; count < 3; ++count) CHECK(!ear.hears(hiss(BLOCK, 150)));
}

TEST(a_voice_rises_and_falls_and_noise_does_not) {
    CHECK(holds_voice(syllables(BLOCK)));
    CHECK(holds_voice(syllables(BLOCK, 30)));
    CHECK(!holds_voice(hiss(BLOCK, 8000)));
    CHECK(!holds_voice({}));
}
