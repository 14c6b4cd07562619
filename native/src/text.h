// Small operations on UTF-8 text.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace booth {

struct Character {
    char32_t code;
    /// Its bytes in the text.
    std::size_t start, end;
};

/// The well-formed characters of `bytes`.
std::vector<Character> characters(std::string_view bytes);

/// Removes the well-formed text from `bytes` and returns it. Only an unfinished last character stays behind.
std::string take_characters(std::string& bytes);

bool is_space(char32_t code);
/// A letter, a digit or an ideograph.
bool is_letter(char32_t code);
/// Of a script that puts no spaces between words, its punctuation included.
bool is_unspaced(char32_t code);

bool is_blank(std::string_view text);
bool contains(std::string_view text, std::string_view part);
std::string ascii_lowercase(std::string_view text);

/// If `text` ends in the same thing three times or more, keeps the first.
std::string without_loop(std::string_view text);

}  // namespace booth
