#pragma once

#include <string>
#include <vector>

namespace booth {

extern const char* const USAGE;

struct Options {
    bool help = false;
    bool framed = false;
    std::string model;
    std::string projector;
    std::string prompt;
    int context_size = 16384;
    int token_cap = 128;
    float temperature = 0;
    /// Negative for all.
    int gpu_layers = -1;
    int threads = 1;
    bool verbose = false;
    bool trace = false;
    bool timings = false;
};

/// Reads the arguments after the program's name. A flag given twice has its last value. Throws a UsageFault.
Options parse_options(const std::vector<std::string>& arguments);

}  // namespace booth
