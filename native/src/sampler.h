#pragma once

#include <cstdint>
#include <random>
#include <vector>

namespace booth {

/// Picks a token by its logit: the best at temperature 0, else at random, from a fixed seed.
class Sampler {
public:
    explicit Sampler(float temperature) : temperature_(temperature) {}

    /// `discouraged` holds indices into `logits`, which is not empty.
    std::int32_t pick(std::vector<float> logits, const std::vector<std::int32_t>& discouraged);

private:
    float temperature_;
    std::mt19937 random_;
};

}  // namespace booth
