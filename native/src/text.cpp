#include "text.h"

#include <algorithm>

namespace booth {
namespace {

/// The length of the character that starts with `byte`, or 0 if none does.
std::size_t length_from(char byte) {
    const auto lead = static_cast<unsigned char>(byte);
    if (lead < 0x80) return 1;
    if (lead < 0xC2 || lead > 0xF4) return 0;
    return lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
}

bool is_continuation(char byte) { return (byte & 0xC0) == 0x80; }

bool within(char32_t code, char32_t first, char32_t last) { return first <= code && code <= last; }

}  // namespace

std::vector<Character> characters(std::string_view bytes) {
    constexpr char32_t SMALLEST[] = {0, 0, 0x80, 0x800, 0x10000};
    std::vector<Character> found;
    for (std::size_t start = 0; start < bytes.size(); ++start) {
        const std::size_t length = length_from(bytes[start]);
        const std::string_view rest = bytes.substr(start, length).substr(length ? 1 : 0);
        if (rest.size() + 1 != length || !std::all_of(rest.begin(), rest.end(), is_continuation)) continue;
        char32_t code = static_cast<unsigned char>(bytes[start]) & (0xFFu >> length);
        for (const char byte : rest) code = code << 6 | static_cast<char32_t>(byte & 0x3F);
        if (within(code, SMALLEST[length], 0x10FFFF) && !within(code, 0xD800, 0xDFFF)) {
            found.push_back({code, start, start + length});
        }
    }
    return found;
}

std::string take_characters(std::string& bytes) {
    std::string text;
    for (const Character& character : characters(bytes)) {
        text.append(bytes, character.start, character.end - character.start);
    }
    const auto lead = std::find_if_not(bytes.rbegin(), bytes.rend(), is_continuation);
    const auto tail = static_cast<std::size_t>(lead - bytes.rbegin()) + 1;
    const bool unfinished = lead != bytes.rend() && tail < length_from(*lead);
    bytes.erase(0, bytes.size() - (unfinished ? tail : 0));
    return text;
}

bool is_space(char32_t code) { return code <= U' ' || code == 0xA0 || code == 0x3000; }

bool is_letter(char32_t code) {
    return within(code, U'0', U'9') || within(code, U'A', U'Z') || within(code, U'a', U'z') ||
           within(code, 0xC0, 0x1FFF) || within(code, 0x3040, 0xFAFF) || within(code, 0x20000, 0x3FFFF);
}

bool is_unspaced(char32_t code) { return within(code, 0x2E80, 0xFFEF) || within(code, 0x20000, 0x3FFFF); }

bool is_blank(std::string_view text) {
    const std::vector<Character> all = characters(text);
    return std::all_of(all.begin(), all.end(), [](const Character& character) { return is_space(character.code); });
}

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

std::string ascii_lowercase(std::string_view text) {
    std::string lower(text);
    for (char& byte : lower) {
        if ('A' <= byte && byte <= 'Z') byte = static_cast<char>(byte - 'A' + 'a');
    }
    return lower;
}

std::string without_loop(std::string_view text) {
    std::size_t kept = text.size();
    for (std::size_t period = 1; 3 * period <= text.size(); ++period) {
        std::size_t end = text.size();
        while (end > period && text[end - 1] == text[end - 1 - period]) --end;
        if (text.size() - end >= 2 * period) kept = std::min(kept, end);
    }
    return std::string(text.substr(0, kept));
}

}  // namespace booth
