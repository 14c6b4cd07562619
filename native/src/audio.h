// Units of audio, and what its energy can tell.
#pragma once

#include <cstddef>
#include <deque>
#include <vector>

namespace booth {

/// 16 kHz mono, where 1 is full scale.
using Audio = std::vector<float>;

constexpr std::size_t SAMPLES_PER_MS = 16;
constexpr std::size_t samples_in_ms(std::size_t ms) { return ms * SAMPLES_PER_MS; }

constexpr std::size_t BLOCK = samples_in_ms(800);
constexpr std::size_t FIRST_TURN = 2 * BLOCK;

/// Tells sound from pauses by what came before, so that it suits loud and quiet speakers alike.
class Ear {
public:
    /// Whether the next block, which may be cut short, is more than a pause.
    bool hears(const Audio& block);

private:
    double envelope_ = 0;
    std::deque<double> recent_levels_;
};

/// Whether enough of `audio` rises over its own background to be a word. A hum, a hiss or a click does not.
bool holds_voice(const Audio& audio);

}  // namespace booth
