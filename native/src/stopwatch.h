#pragma once

#include <chrono>

namespace booth {

using Milliseconds = std::chrono::duration<double, std::milli>;

/// Adds its own lifetime to a total.
class Stopwatch {
public:
    explicit Stopwatch(Milliseconds& total) : total_(total) {}
    Stopwatch(const Stopwatch&) = delete;
    ~Stopwatch() { total_ += std::chrono::steady_clock::now() - start_; }

private:
    Milliseconds& total_;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace booth
