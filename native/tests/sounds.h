#pragma once

#include <cmath>
#include <random>

#include "audio.h"

/// A steady 250 Hz, with its peak on the scale of PCM16.
inline booth::Audio tone(std::size_t samples, float peak = 8000) {
    booth::Audio audio(samples);
    for (std::size_t at = 0; at < samples; ++at) {
        audio[at] = peak / 32768 * std::sin(6.2831853f * static_cast<float>(at % 64) / 64);
    }
    return audio;
}

/// A tone with a gap of 40 ms every 200 ms, as between syllables.
inline booth::Audio syllables(std::size_t samples, float peak = 8000) {
    booth::Audio audio = tone(samples, peak);
    for (std::size_t at = 0; at < samples; ++at) {
        if (at % booth::samples_in_ms(200) < booth::samples_in_ms(40)) audio[at] /= 20;
    }
    return audio;
}

inline booth::Audio hiss(std::size_t samples, float peak) {
    std::minstd_rand random;
    std::uniform_real_distribution<float> level(-peak / 32768, peak / 32768);
    booth::Audio audio(samples);
    for (float& sample : audio) sample = level(random);
    return audio;
}
