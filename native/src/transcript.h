// The text in one language, as a reader gets it by joining the turns.
#pragma once

#include <string>
#include <string_view>

namespace booth {

/// Turns the model's bytes into increments that are whole UTF-8, rightly spaced, and never a repeat.
class Transcript {
public:
    /// What to show for the next bytes. An unfinished character waits for the call that completes it.
    std::string append(std::string_view bytes);

    /// What to show for a second reading of all the audio since `settle`: only what goes beyond the first.
    std::string restate(std::string_view bytes);

    /// What has been shown will not be read again.
    void settle() { unsettled_.clear(); }

    /// The next text comes from a context that knows nothing of this one, and so brings no space of its own.
    void break_context();

    /// Whether the text so far stops short of a sentence's end.
    bool in_sentence() const;

private:
    bool needs_space_before(char32_t next) const;

    std::string unfinished_;
    std::string unsettled_;
    /// The last few characters shown.
    std::u32string tail_;
    bool new_context_ = true;
};

}  // namespace booth
