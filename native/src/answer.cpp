#include "answer.h"

#include <algorithm>

#include "text.h"

namespace booth {
namespace {

/// The cap on a whole utterance: about twice what fast speech needs for both texts, and 514 for 30 s.
int whole_utterance_cap(const Audio& audio) { return 64 + static_cast<int>(15 * audio.size() / samples_in_ms(1000)); }

enum class Task { Turn, WholeUtterance };

Answer read(Model& model, int cap, Task task) {
    const bool whole = task == Task::WholeUtterance;
    Answer answer;
    std::vector<std::int32_t> discouraged;
    bool in_target = false;
    while (answer.tokens < cap) {
        const Token token = model.predict(discouraged);
        ++answer.tokens;
        const bool ends = token.kind == Token::Kind::EndOfTurn || token.kind == Token::Kind::EndOfSequence;
        // Nothing comes after this attempt, so a source that stops short or runs on is led into its translation.
        if (whole && !in_target && (ends ? !answer.source.empty() : answer.tokens > cap / 2)) {
            if (!ends) answer.source = without_loop(answer.source);
            model.feed_text(marker::TARGET);
            in_target = true;
            continue;
        }
        if (token.kind == Token::Kind::EndOfSequence) {
            answer.end = Answer::End::Sequence;
            break;
        }
        model.feed_token(token);
        if (token.kind == Token::Kind::EndOfTurn) {
            answer.end = Answer::End::Turn;
            break;
        }
        in_target |= token.kind == Token::Kind::Separator;
        (in_target ? answer.target : answer.source) += token.text;
        if (whole) discouraged.push_back(token.id);
    }
    return answer;
}

}  // namespace

void feed_question(Model& model, const std::string& opening, const Audio& audio, const std::string& closing) {
    model.feed_text(opening);
    model.feed_audio(audio);
    model.feed_text(closing);
}

Answer read_answer(Model& model, int cap) { return read(model, cap, Task::Turn); }

Answer translate_whole(Model& model, Direction direction, Audio audio) {
    const Prompt prompt = Prompt::whole_utterance(direction);
    audio.resize(std::max(audio.size(), FIRST_TURN));
    model.clear();
    feed_question(model, prompt.opening, audio, prompt.closing);
    const int cap = std::min(whole_utterance_cap(audio), model.capacity() - model.position());
    Answer answer = read(model, cap, Task::WholeUtterance);
    if (answer.end == Answer::End::TokenCap) answer.target = without_loop(answer.target);
    return answer;
}

}  // namespace booth
