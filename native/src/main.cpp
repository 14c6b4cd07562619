// llama-mtmd-cli --stream: joins stdin and stdout to the turn logic, and that to llama.cpp.

#include <cstdio>
#include <cstdlib>

#include "interpreter.h"
#include "llama_cpp.h"
#include "options.h"
#include "wire.h"

namespace booth {
namespace {

Prompt first_prompt(const Options& options) {
    std::optional<Direction> direction = direction_named_in(options.prompt);
    if (!direction) {
        const char* name = std::getenv("BOOTH_DIRECTION");
        direction = name && *name ? parse_direction(name) : Direction::ZhEn;
    }
    return options.prompt.empty() ? Prompt::streaming(*direction) : Prompt::custom(*direction, options.prompt);
}

/// One run of the protocol, from `ready` to `done`.
class Stream {
public:
    explicit Stream(const Options& options)
        : options_(options),
          first_prompt_(first_prompt(options)),
          prompt_(first_prompt_),
          model_(options),
          interpreter_(model_, prompt_, options.token_cap) {}

    void run() {
        write_ready(model_.capacity());
        const Milliseconds rehearsal = model_.time_in_model();
        Milliseconds elapsed{};
        {
            const Stopwatch stopwatch(elapsed);
            Input input(options_.framed);
            while (std::visit([this](const auto& message) { return handle(message); }, input.next())) {}
        }
        write_done(turns_);
        if (options_.timings) {
            const Milliseconds in_model = model_.time_in_model() - rehearsal;
            std::fprintf(stderr, "model_ms %.3f\nother_ms %.3f\n", in_model.count(), (elapsed - in_model).count());
        }
    }

private:
    // Each says whether more may follow.
    bool handle(const Audio& audio) {
        interpreter_.push(audio);
        while (take_turn(&Interpreter::next_turn)) {}
        return true;
    }

    bool handle(const Control& control) {
        // Any other control, such as a glossary, is for an input that this model does not have.
        if (control.kind != Control::Kind::Other) take_turn(&Interpreter::flush);
        if (control.kind == Control::Kind::Direction) {
            const Direction direction = parse_direction(control.direction);
            prompt_ = direction == first_prompt_.direction ? first_prompt_ : Prompt::streaming(direction);
        }
        if (control.kind == Control::Kind::Direction || control.kind == Control::Kind::Reset) {
            interpreter_.restart(prompt_);
        }
        write_ack();
        return true;
    }

    bool handle(const End& end) {
        take_turn(&Interpreter::flush);
        if (end.fault) throw *end.fault;
        return false;
    }

    bool take_turn(std::optional<Turn> (Interpreter::*step)()) {
        const auto start = std::chrono::steady_clock::now();
        const std::optional<Turn> turn = (interpreter_.*step)();
        if (turn) write_turn(turns_++, *turn, Milliseconds(std::chrono::steady_clock::now() - start).count());
        return turn.has_value();
    }

    const Options& options_;
    const Prompt first_prompt_;
    Prompt prompt_;
    LlamaCpp model_;
    Interpreter interpreter_;
    std::uint64_t turns_ = 0;
};

int fail(const std::string& message, int status) {
    write_error(message);
    std::fprintf(stderr, "llama-mtmd-cli: %s\n", message.c_str());
    return status;
}

/// llama.cpp meets some damaged files with an assertion.
void handle_abort(const char* reason) {
    std::_Exit(fail(std::string("llama.cpp gave up (") + reason + "). Check the model files, or run with -v", 1));
}

}  // namespace
}  // namespace booth

int main(int count, char** arguments) {
    using namespace booth;
    try {
        const Options options = parse_options({arguments + 1, arguments + count});
        ggml_set_abort_callback(handle_abort);
        if (options.help) {
            std::fputs(USAGE, stdout);
        } else {
            Stream(options).run();
        }
        return 0;
    } catch (const UsageFault& fault) {
        return fail(fault.what(), 2);
    } catch (const std::exception& fault) {
        return fail(fault.what(), 1);
    }
}
