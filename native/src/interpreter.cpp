#include "interpreter.h"

#include <algorithm>
#include <utility>

#include "answer.h"
#include "fault.h"
#include "text.h"

namespace booth {
namespace {

/// 2.4 s, which is all the silence that ends a raw child's session.
constexpr std::uint64_t FALLBACK_PAUSE_BLOCKS = 3;
/// The most that the model takes between one pair of audio markers.
constexpr std::size_t LONGEST_UTTERANCE = samples_in_ms(30'000);

/// How full a context is before it ends at a pause, at a sentence's end, and anywhere. booth restarts a raw child
/// that passes the last, and that would reload the weights.
constexpr double FULL_AT_PAUSE = 0.75;
constexpr double FULL_AT_SENTENCE = 0.85;
constexpr double FULL = 0.9;
constexpr std::uint64_t ROLLOVER_PAUSE_BLOCKS = 2;

Audio slice(const Audio& audio, std::size_t start, std::size_t end) {
    return {audio.data() + start, audio.data() + std::min(end, audio.size())};
}

}  // namespace

Interpreter::Interpreter(Model& model, Prompt prompt, int token_cap)
    : model_(model), prompt_(std::move(prompt)), token_cap_(token_cap) {
    // The positions that audio takes depend on the projector, so they are measured.
    const auto room_for = [&](const std::string& opening, std::size_t samples) {
        feed_question(model_, opening, Audio(samples), prompt_.closing);
        const int room = model_.position() + std::min(token_cap_, model_.capacity() / 8);
        model_.clear();
        return room;
    };
    if (room_for(prompt_.opening, FIRST_TURN) > usable_positions()) {
        throw Fault("a context of " + std::to_string(model_.capacity()) +
                    " positions has no room for an answer. Raise -c, or shorten -p");
    }
    turn_room_ = room_for(marker::USER, BLOCK);
}

void Interpreter::push(const Audio& audio) { waiting_.insert(waiting_.end(), audio.begin(), audio.end()); }

std::optional<Turn> Interpreter::next_turn() {
    if (waiting_.size() < BLOCK) return std::nullopt;
    hear_blocks_up_to(BLOCK);
    // Silence between contexts is acknowledged block by block, so that the end of a session leaves none behind.
    const bool is_first = !started_ || (model_.position() == 0 && audible_.front());
    const std::size_t samples = is_first ? FIRST_TURN : BLOCK;
    if (waiting_.size() < samples) return std::nullopt;
    return answer(samples);
}

std::optional<Turn> Interpreter::flush() {
    Turn turn = waiting_.empty() ? Turn{} : answer(waiting_.size());
    // A model that has begun a sentence holds back its last words until it hears the speaker stop.
    if (model_.position() > 0 && pause_ == 0 && target_.in_sentence() && !has_pending_speech()) {
        pause_ = 1;
        ask({}, turn);
    }
    translate_pending(turn);
    turn.position = model_.position();
    if (turn.ms == 0 && turn.source.empty() && turn.target.empty()) return std::nullopt;
    return turn;
}

void Interpreter::restart(Prompt prompt) {
    prompt_ = std::move(prompt);
    end_context();
    ear_ = {};
    started_ = false;
}

Turn Interpreter::answer(std::size_t samples) {
    hear_blocks_up_to(samples);
    const Audio audio = slice(waiting_, 0, samples);
    waiting_.erase(waiting_.begin(), waiting_.begin() + static_cast<std::ptrdiff_t>(samples));
    bool has_sound = false;
    for (const bool audible : std::exchange(audible_, {})) {
        has_sound |= audible;
        pause_ = audible ? 0 : pause_ + 1;
    }
    started_ = true;

    Turn turn;
    // From the running total, so that fractions of a millisecond add up.
    turn.ms = (acknowledged_samples_ % SAMPLES_PER_MS + samples) / SAMPLES_PER_MS;
    acknowledged_samples_ += samples;
    if (has_sound || wants_silence()) ask(audio, turn);
    turn.position = model_.position();
    return turn;
}

void Interpreter::hear_blocks_up_to(std::size_t samples) {
    for (std::size_t start = audible_.size() * BLOCK; start < samples; start += BLOCK) {
        audible_.push_back(ear_.hears(slice(waiting_, start, start + BLOCK)));
    }
}

/// The start of a pause tells the model to finish. The rest would only fill the context.
bool Interpreter::wants_silence() const {
    const bool unfinished = !pending_.empty() || target_.in_sentence();
    return model_.position() > 0 && pause_ <= (unfinished ? FALLBACK_PAUSE_BLOCKS : 1);
}

void Interpreter::ask(const Audio& audio, Turn& turn) {
    const bool is_first = model_.position() == 0;
    Audio padded = audio;
    padded.resize(is_first ? FIRST_TURN : BLOCK);
    feed_question(model_, is_first ? prompt_.opening : marker::USER, padded, prompt_.closing);
    const Answer answer = read_answer(model_, std::min(token_cap_, usable_positions() - model_.position()));
    turn.tokens += answer.tokens;

    if (pause_ == 0 || !pending_.empty() || is_first) pending_.insert(pending_.end(), audio.begin(), audio.end());
    pending_has_words_ |= !is_blank(answer.source) || !is_blank(answer.target);
    // An answer that reaches the cap is cut short or is a loop, so the fallback replaces it.
    if (answer.end != Answer::End::TokenCap) {
        turn.source += source_.append(answer.source);
        const std::string target = target_.append(answer.target);
        turn.target += target;
        if (!is_blank(target)) forget_pending();
    }

    if (answer.end != Answer::End::Turn || should_roll_over()) {
        translate_pending(turn);
        end_context();
    } else if (pause_ >= FALLBACK_PAUSE_BLOCKS || pending_.size() + BLOCK > LONGEST_UTTERANCE) {
        translate_pending(turn);
    }
}

/// Asked to translate noise, the model may invent words.
bool Interpreter::has_pending_speech() const {
    return !pending_.empty() && (pending_has_words_ || holds_voice(pending_));
}

/// The fallback. It takes over the only context, and so ends it.
void Interpreter::translate_pending(Turn& turn) {
    if (has_pending_speech()) {
        const Answer answer = translate_whole(model_, prompt_.direction, pending_);
        turn.tokens += answer.tokens;
        turn.source += source_.restate(answer.source);
        target_.break_context();
        turn.target += target_.append(answer.target);
        end_context();
    }
    forget_pending();
}

void Interpreter::forget_pending() {
    pending_.clear();
    pending_has_words_ = false;
    source_.settle();
    target_.settle();
}

bool Interpreter::should_roll_over() const {
    const double fullness = static_cast<double>(model_.position()) / model_.capacity();
    const bool sentence_is_over = pending_.empty() && !target_.in_sentence();
    const bool at_pause = pause_ >= (sentence_is_over ? 1 : ROLLOVER_PAUSE_BLOCKS);
    return (at_pause && fullness >= FULL_AT_PAUSE) || (sentence_is_over && fullness >= FULL_AT_SENTENCE) ||
           model_.position() + turn_room_ > usable_positions();
}

void Interpreter::end_context() {
    if (model_.position() > 0) model_.clear();
    source_.break_context();
    target_.break_context();
}

int Interpreter::usable_positions() const { return static_cast<int>(FULL * model_.capacity()); }

}  // namespace booth
