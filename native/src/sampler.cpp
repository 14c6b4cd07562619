#include "sampler.h"

#include <algorithm>
#include <set>

namespace booth {
namespace {

/// Tencent's setting for a whole utterance.
constexpr float REPETITION_PENALTY = 1.05f;

}  // namespace

std::int32_t Sampler::pick(std::vector<float> logits, const std::vector<std::int32_t>& discouraged) {
    for (const std::int32_t id : std::set<std::int32_t>(discouraged.begin(), discouraged.end())) {
        float& logit = logits.at(static_cast<std::size_t>(id));
        logit = logit > 0 ? logit / REPETITION_PENALTY : logit * REPETITION_PENALTY;
    }
    if (temperature_ > 0) {
        // The largest logit after Gumbel noise is a draw from the softmax.
        std::extreme_value_distribution<float> noise(0, temperature_);
        for (float& logit : logits) logit += noise(random_);
    }
    return static_cast<std::int32_t>(std::max_element(logits.begin(), logits.end()) - logits.begin());
}

}  // namespace booth
