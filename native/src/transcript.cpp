#include "transcript.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include "text.h"

namespace booth {
namespace {

constexpr std::size_t TAIL_LENGTH = 8;
constexpr std::u32string_view STOPS = U".!?。！？…";
constexpr std::u32string_view AFTER_STOPS = U"\"')”’」』）》 \n";
constexpr std::u32string_view CLINGING = U".,!?;:)%”’…";

bool is_one_of(char32_t code, std::u32string_view set) { return set.find(code) != std::u32string_view::npos; }

bool is_capital(char32_t code) { return U'A' <= code && code <= U'Z'; }

std::vector<Character> letters(std::string_view text) {
    std::vector<Character> found = characters(ascii_lowercase(text));
    const auto is_other = [](const Character& character) { return !is_letter(character.code); };
    found.erase(std::remove_if(found.begin(), found.end(), is_other), found.end());
    return found;
}

/// The edit distance from `shown` to each prefix of `whole`, by the prefix's length.
std::vector<std::size_t> distances(const std::vector<Character>& shown, const std::vector<Character>& whole) {
    std::vector<std::size_t> row(whole.size() + 1);
    std::iota(row.begin(), row.end(), std::size_t{0});
    for (const Character& letter : shown) {
        std::size_t diagonal = row[0]++;
        for (std::size_t at = 1; at < row.size(); ++at) {
            const std::size_t replaced = diagonal + (letter.code == whole[at - 1].code ? 0 : 1);
            diagonal = row[at];
            row[at] = std::min({replaced, row[at] + 1, row[at - 1] + 1});
        }
    }
    return row;
}

/// The byte at which `whole` has said what `shown` says, if it does. A second hearing may differ in a few letters.
std::optional<std::size_t> end_of_echo(std::string_view shown, std::string_view whole) {
    const std::vector<Character> before = letters(shown), again = letters(whole);
    const std::vector<std::size_t> row = distances(before, again);
    const auto best = std::min_element(row.rbegin(), row.rend());
    const std::size_t matched = before.size() - *best;
    if (matched == 0 || 2 * matched < std::min(before.size(), again.size())) return std::nullopt;

    auto next = again.begin() + (row.rend() - best - 1);
    // Only an exact echo can be trusted to end inside a word, and only if that word was left open.
    const bool word_is_closed = before.back().end < shown.size();
    if (*best > 0 || word_is_closed) {
        while (next != again.end() && next->start == next[-1].end && !is_unspaced(next->code) &&
               !is_unspaced(next[-1].code)) {
            ++next;
        }
    }
    std::size_t end = next[-1].end;
    if (!is_blank(shown.substr(before.back().end))) {
        // It has its punctuation already.
        end = std::min(whole.find(' ', end), next == again.end() ? whole.size() : next->start);
    }
    return end;
}

}  // namespace

std::string Transcript::append(std::string_view bytes) {
    unfinished_ += bytes;
    std::string text = take_characters(unfinished_);
    if (new_context_ || is_space(tail_.back())) text.erase(0, text.find_first_not_of(" \t\r\n"));
    if (text.empty()) return text;
    if (needs_space_before(characters(text).front().code)) text.insert(0, " ");
    new_context_ = false;
    unsettled_ += text;
    for (const Character& character : characters(text)) tail_ += character.code;
    tail_.erase(0, tail_.size() - std::min(tail_.size(), TAIL_LENGTH));
    return text;
}

std::string Transcript::restate(std::string_view bytes) {
    unfinished_.clear();
    const std::optional<std::size_t> echo = end_of_echo(unsettled_, bytes);
    if (!echo) break_context();
    return append(bytes.substr(echo.value_or(0)));
}

void Transcript::break_context() {
    unfinished_.clear();
    new_context_ = true;
}

bool Transcript::in_sentence() const {
    const std::size_t last = tail_.find_last_not_of(AFTER_STOPS);
    return last != std::u32string::npos && !is_one_of(tail_[last], STOPS);
}

bool Transcript::needs_space_before(char32_t next) const {
    if (tail_.empty() || is_space(tail_.back()) || is_unspaced(tail_.back()) || is_unspaced(next)) return false;
    if (new_context_) return !is_one_of(next, CLINGING);
    // Within a context the model's own spaces stand, unless it runs two sentences together. "U.S." is not two.
    const bool after_initial = tail_.size() > 1 && tail_.back() == U'.' && is_capital(tail_[tail_.size() - 2]);
    return is_capital(next) && is_one_of(tail_.back(), STOPS) && !after_initial;
}

}  // namespace booth
