#include "options.h"

#include <algorithm>
#include <sstream>
#include <thread>

#include "fault.h"

namespace booth {

const char* const USAGE = R"(Usage: llama-mtmd-cli --stream -m MODEL.gguf [FLAGS]

booth's streaming interpreter for Hy-SimulMT. It reads 16 kHz mono PCM16LE on stdin, and
writes one JSON line a turn on stdout. See docs/hy-simulmt.md and docs/engine-protocol.md.

  --stream          Required
  --framed          Stdin holds frames of audio and controls
  -m FILE           The weights
  --mmproj FILE     The audio projector (default: the one inside the weights)
  -p TEXT           The instruction, or a whole prompt with <__media__>
                    (default: that of BOOTH_DIRECTION, zh-en or en-zh; else zh-en's)
  -c N              Positions in the context (16384)
  -n N              The most tokens in one turn's answer (128)
  --temp X          Temperature (0)
  -ngl N            Layers on the GPU (all)
  -t N              CPU threads (half of the machine's)
  -v                Show llama.cpp's log on stderr
  --trace           Show every token fed to the model on stderr
  --timings         At the end, show the time spent in the model and outside it on stderr
)";

namespace {

constexpr int LARGEST = 1 << 20;

template <typename Number>
Number parse_number(const std::string& flag, const std::string& text, Number least, Number most) {
    std::istringstream stream(text);
    Number number{};
    if (stream >> number && stream.eof() && least <= number && number <= most) return number;
    std::ostringstream message;
    message << flag << " takes a number from " << least << " to " << most << ", not \"" << text << '"';
    throw UsageFault(message.str());
}

}  // namespace

Options parse_options(const std::vector<std::string>& arguments) {
    Options options;
    options.threads = std::max(1, static_cast<int>(std::thread::hardware_concurrency() / 2));
    const auto has = [&](const char* flag) { return std::count(arguments.begin(), arguments.end(), flag) > 0; };
    options.help = has("-h") || has("--help");
    if (options.help) return options;
    // Before any other complaint, as whoever leaves it out probably wants llama.cpp's program of the same name.
    if (!has("--stream")) {
        throw UsageFault(
            "this llama-mtmd-cli is booth's streaming interpreter for Hy-SimulMT, and runs only with --stream. "
            "For a recording, run: booth interpret FILE --engine hy-simulmt. For the flags, give --help");
    }

    for (auto next = arguments.begin(); next != arguments.end();) {
        const std::string& flag = *next++;
        const auto is = [&](const char* brief, const char* full) { return flag == brief || flag == full; };
        const auto value = [&]() -> const std::string& {
            if (next == arguments.end()) throw UsageFault(flag + " needs a value after it");
            return *next++;
        };
        if (flag == "--stream") continue;
        if (flag == "--framed") options.framed = true;
        else if (is("-m", "--model")) options.model = value();
        else if (is("-mm", "--mmproj")) options.projector = value();
        else if (is("-p", "--prompt")) options.prompt = value();
        else if (is("-c", "--ctx-size")) options.context_size = parse_number(flag, value(), 1, LARGEST);
        else if (is("-n", "--n-predict")) options.token_cap = parse_number(flag, value(), 1, LARGEST);
        else if (is("--temp", "--temperature")) options.temperature = parse_number(flag, value(), 0.0f, 2.0f);
        else if (is("-ngl", "--n-gpu-layers")) options.gpu_layers = parse_number(flag, value(), -1, LARGEST);
        else if (is("-t", "--threads")) options.threads = parse_number(flag, value(), 1, 512);
        else if (is("-v", "--verbose")) options.verbose = true;
        else if (flag == "--trace") options.trace = true;
        else if (flag == "--timings") options.timings = true;
        else throw UsageFault("unknown flag \"" + flag + "\". For the flags, give --help");
    }
    if (options.model.empty()) throw UsageFault("no weights are given. Add -m MODEL.gguf");
    if (options.projector.empty()) options.projector = options.model;
    return options;
}

}  // namespace booth
