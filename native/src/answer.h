// One question to the model, and its answer: source text, the separator, target text, and the end of the turn.
#pragma once

#include <string>

#include "model.h"
#include "prompt.h"

namespace booth {

struct Answer {
    enum class End { Turn, Sequence, TokenCap };

    /// Bytes as the model wrote them.
    std::string source, target;
    End end = End::TokenCap;
    int tokens = 0;
};

void feed_question(Model& model, const std::string& opening, const Audio& audio, const std::string& closing);

/// Reads at most `cap` tokens. After End::Turn the context is ready for the next question; otherwise it is spoilt.
Answer read_answer(Model& model, int cap);

/// Translates all of `audio` in a context of its own, which it leaves spoilt.
Answer translate_whole(Model& model, Direction direction, Audio audio);

}  // namespace booth
