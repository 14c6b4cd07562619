// All that the turn logic knows of a model. llama_cpp.h has the real one.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "audio.h"

namespace booth {

struct Token {
    enum class Kind { Text, Separator, EndOfTurn, EndOfSequence };

    Kind kind = Kind::Text;
    std::int32_t id = 0;
    /// Empty for a control token. It may be only part of a UTF-8 character.
    std::string text;
};

/// One context. A call that fails, or does not fit, throws a Fault.
class Model {
public:
    virtual ~Model() = default;

    /// How many positions the context has, and how many are used.
    virtual int capacity() const = 0;
    virtual int position() const = 0;
    virtual void clear() = 0;

    /// Markers in `text` become their tokens.
    virtual void feed_text(const std::string& text) = 0;
    /// Feeds the markers around it too.
    virtual void feed_audio(const Audio& audio) = 0;
    virtual void feed_token(const Token& token) = 0;

    /// What comes next, with the ids in `discouraged` made a little less likely. It is not yet fed.
    virtual Token predict(const std::vector<std::int32_t>& discouraged) = 0;
};

}  // namespace booth
