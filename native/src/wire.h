// Stdin and stdout, as docs/engine-protocol.md describes them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>

#include "audio.h"
#include "fault.h"
#include "interpreter.h"

namespace booth {

struct Control {
    enum class Kind { Flush, Reset, Direction, Other };

    Kind kind;
    /// For Kind::Direction.
    std::string direction;
};

/// The end of stdin.
struct End {
    /// Set if it ended in something that is not a frame.
    std::optional<Fault> fault;
};

using Message = std::variant<Audio, Control, End>;

class Input {
public:
    explicit Input(bool framed) : framed_(framed) {}

    /// Waits for the next message.
    Message next();

private:
    Message next_frame();
    Audio decode(const std::string& bytes);

    bool framed_;
    /// The first byte of a sample, if the last message ended with it.
    std::string half_sample_;
};

void write_ready(int context_size);
void write_turn(std::uint64_t index, const Turn& turn, double gen_ms);
void write_ack();
void write_done(std::uint64_t turns);
void write_error(const std::string& message);

}  // namespace booth
