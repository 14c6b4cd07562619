#pragma once

#include <algorithm>
#include <deque>
#include <functional>

#include "fault.h"
#include "model.h"
#include "prompt.h"

/// Gives the answers in `script` in order, then those of `improvise`. Each byte of an answer is a token: `|` is the
/// separator, `$` ends the sequence, and the turn ends after the last one. Positions are near the real model's.
struct ScriptedModel : booth::Model {
    std::deque<std::string> script;
    std::function<std::string()> improvise = [] { return ""; };
    int size = 16384;
    /// Such as "first 1600, later 800, clear, whole 2400, ": each question, with its audio in ms.
    std::string log;
    std::size_t longest_audio = 0;
    std::size_t most_discouraged = 0;

    int capacity() const override { return size; }
    int position() const override { return position_; }

    void clear() override {
        log += "clear, ";
        position_ = 0;
    }

    void feed_text(const std::string& text) override {
        using booth::Direction, booth::Prompt;
        if (text == Prompt::streaming(Direction::ZhEn).opening) return take(40, "first ");
        if (text == Prompt::streaming(Direction::EnZh).opening) return take(40, "first-en-zh ");
        if (text == Prompt::whole_utterance(Direction::ZhEn).opening) return take(20, "whole ");
        if (text == Prompt::whole_utterance(Direction::EnZh).opening) return take(20, "whole-en-zh ");
        if (text == booth::marker::USER) return take(1, "later ");
        const bool is_separator = text == booth::marker::TARGET;
        take(is_separator ? 1 : 4, is_separator ? "separator, " : "");
        answering_ = false;
    }

    void feed_audio(const booth::Audio& audio) override {
        longest_audio = std::max(longest_audio, audio.size());
        const std::size_t ms = audio.size() / booth::SAMPLES_PER_MS;
        take(2 + static_cast<int>(ms / 160), std::to_string(ms) + ", ");
    }

    void feed_token(const booth::Token&) override {
        take(1, "");
        answer_.erase(0, 1);
    }

    booth::Token predict(const std::vector<std::int32_t>& discouraged) override {
        using Kind = booth::Token::Kind;
        most_discouraged = std::max(most_discouraged, discouraged.size());
        if (!answering_) {
            answer_ = script.empty() ? improvise() : script.front();
            if (!script.empty()) script.pop_front();
            answering_ = true;
        }
        if (answer_.empty()) return {Kind::EndOfTurn, 0, ""};
        if (answer_[0] == '|') return {Kind::Separator, 1, ""};
        if (answer_[0] == '$') return {Kind::EndOfSequence, 2, ""};
        return {Kind::Text, 3, answer_.substr(0, 1)};
    }

private:
    void take(int positions, const std::string& entry) {
        log += entry;
        position_ += positions;
        if (position_ > size) throw booth::Fault("the context overflowed");
    }

    int position_ = 0;
    bool answering_ = false;
    std::string answer_;
};
