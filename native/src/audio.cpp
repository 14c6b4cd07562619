#include "audio.h"

#include <algorithm>
#include <cmath>

namespace booth {
namespace {

constexpr std::size_t FRAME = samples_in_ms(20);
/// Whatever came before, a frame under the first RMS is silent (-80 dBFS), and one over the second is not (-44 dBFS).
constexpr double ALWAYS_SILENT = 1e-4;
constexpr double NEVER_SILENT = 6e-3;
/// A pause is this many times quieter than the recent peaks (24 dB).
constexpr double PAUSE_RATIO = 16;
/// Per block, so that the memory of a loud sound halves in about 11 s.
constexpr double ENVELOPE_DECAY = 0.95;
/// A voice is this many times louder than the background (10 dB).
constexpr double VOICE_RATIO = 3;
constexpr std::size_t BACKGROUND_FRAMES = samples_in_ms(5000) / FRAME;
constexpr std::size_t AUDIBLE_FRAMES = samples_in_ms(60) / FRAME;
constexpr std::size_t WORD_FRAMES = samples_in_ms(200) / FRAME;

/// The RMS of each whole frame about its mean, as some microphones add a constant.
std::vector<double> frame_levels(const Audio& audio) {
    std::vector<double> levels;
    for (std::size_t start = 0; start + FRAME <= audio.size(); start += FRAME) {
        double sum = 0, energy = 0;
        for (std::size_t at = start; at < start + FRAME; ++at) {
            const double sample = static_cast<double>(audio[at]);
            sum += sample;
            energy += sample * sample;
        }
        levels.push_back(std::sqrt(std::max(0.0, energy - sum * sum / FRAME) / FRAME));
    }
    return levels;
}

/// The level that only one frame in twenty is under. `levels` is not empty.
double background(std::vector<double> levels) {
    const auto quiet = levels.begin() + static_cast<std::ptrdiff_t>(levels.size() / 20);
    std::nth_element(levels.begin(), quiet, levels.end());
    return *quiet;
}

std::size_t count_over(const std::vector<double>& levels, double threshold) {
    const auto is_over = [=](double level) { return level > std::max(threshold, ALWAYS_SILENT); };
    return static_cast<std::size_t>(std::count_if(levels.begin(), levels.end(), is_over));
}

}  // namespace

bool Ear::hears(const Audio& block) {
    const std::vector<double> levels = frame_levels(block);
    if (levels.empty()) return false;
    envelope_ = std::max(envelope_ * ENVELOPE_DECAY, *std::max_element(levels.begin(), levels.end()));
    recent_levels_.insert(recent_levels_.end(), levels.begin(), levels.end());
    while (recent_levels_.size() > BACKGROUND_FRAMES) recent_levels_.pop_front();

    // Any one of the three is enough: a pause taken for sound costs a turn, but skipped speech is lost.
    const double over_background = VOICE_RATIO * background({recent_levels_.begin(), recent_levels_.end()});
    return count_over(levels, std::min({NEVER_SILENT, envelope_ / PAUSE_RATIO, over_background})) >= AUDIBLE_FRAMES;
}

bool holds_voice(const Audio& audio) {
    const std::vector<double> levels = frame_levels(audio);
    return !levels.empty() && count_over(levels, VOICE_RATIO * background(levels)) >= WORD_FRAMES;
}

}  // namespace booth
