// The turn logic: which audio the model hears, when the fallback runs, and when a context ends. It does no I/O.
//
// After each `push`, call `next_turn` until it gives nothing. Every sample is acknowledged by exactly one turn.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model.h"
#include "prompt.h"
#include "transcript.h"

namespace booth {

struct Turn {
    /// The audio that this turn acknowledges.
    std::uint64_t ms = 0;
    std::string source, target;
    int tokens = 0;
    /// Where the next turn starts: 0 if the context has ended.
    int position = 0;
};

class Interpreter {
public:
    /// Rehearses a turn, so that the first real one is not slow. Throws a Fault if the context is too small.
    Interpreter(Model& model, Prompt prompt, int token_cap);

    void push(const Audio& audio);
    std::optional<Turn> next_turn();

    /// Answers the audio that is short of a turn, and translates all pending speech.
    std::optional<Turn> flush();

    /// Goes on with no context. Call `flush` first.
    void restart(Prompt prompt);

private:
    Turn answer(std::size_t samples);
    void hear_blocks_up_to(std::size_t samples);
    bool wants_silence() const;
    void ask(const Audio& audio, Turn& turn);
    bool has_pending_speech() const;
    void translate_pending(Turn& turn);
    void forget_pending();
    bool should_roll_over() const;
    void end_context();
    int usable_positions() const;

    Model& model_;
    Prompt prompt_;
    int token_cap_;
    /// The positions that a later turn may need, with its answer.
    int turn_room_ = 0;

    /// Not yet acknowledged, and whether each of its first blocks is audible.
    Audio waiting_;
    std::vector<bool> audible_;
    Ear ear_;
    std::uint64_t acknowledged_samples_ = 0;
    bool started_ = false;
    /// Silent blocks since the last audible one.
    std::uint64_t pause_ = 0;

    /// What the model has heard since it last translated, and whether it has written source text for that.
    Audio pending_;
    bool pending_has_words_ = false;

    Transcript source_, target_;
};

}  // namespace booth
