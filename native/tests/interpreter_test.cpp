#include "interpreter.h"

#include <utility>

#include "check.h"
#include "scripted_model.h"
#include "sounds.h"
#include "text.h"

using namespace booth;

namespace {

struct Talk {
    ScriptedModel model;
    Interpreter interpreter;
    std::string source, target;
    /// Each turn's `ms`, with a space after it.
    std::string acknowledged;
    std::uint64_t total_ms = 0;
    int highest_position = 0;

    explicit Talk(std::deque<std::string> script, int size = 16384, int token_cap = 128)
        : interpreter((model.size = size, model), Prompt::streaming(Direction::ZhEn), token_cap) {
        model.script = std::move(script);
        model.log.clear();
    }

    void play(const Audio& audio) {
        interpreter.push(audio);
        while (take(interpreter.next_turn())) {}
    }
    void speak(std::size_t blocks) { play(syllables(blocks * BLOCK)); }
    void pause(std::size_t blocks) { play(Audio(blocks * BLOCK)); }
    void flush() { take(interpreter.flush()); }
    /// What the model was asked since the last call.
    std::string asked() { return std::exchange(model.log, ""); }

    /// Speaks an unending sentence until the context is this full.
    void fill_to(double fullness) {
        model.improvise = [] { return "a| b"; };
        while (model.position() < fullness * model.size) speak(1);
        model.improvise = [] { return ""; };
        asked();
    }

    bool take(const std::optional<Turn>& turn) {
        if (!turn) return false;
        source += turn->source;
        target += turn->target;
        acknowledged += std::to_string(turn->ms) + " ";
        total_ms += turn->ms;
        highest_position = std::max(highest_position, turn->position);
        return true;
    }
};

}  // namespace

TEST(the_first_turn_takes_two_blocks_and_later_ones_one) {
    Talk talk({"", "早上|Good", "好。| morning."});
    talk.speak(1);
    CHECK_EQ(talk.acknowledged, "");
    talk.speak(3);
    CHECK_EQ(talk.acknowledged, "1600 800 800 ");
    CHECK_EQ(talk.asked(), "first 1600, later 800, later 800, ");
    CHECK_EQ(talk.source, "早上好。");
    CHECK_EQ(talk.target, "Good morning.");
    CHECK_EQ(talk.model.most_discouraged, 0u);
}

TEST(silence_is_acknowledged_and_never_starts_a_context) {
    Talk talk({});
    talk.pause(4);
    talk.speak(1);
    CHECK_EQ(talk.acknowledged, "1600 800 800 ");
    CHECK_EQ(talk.asked(), "");
    talk.speak(1);
    CHECK_EQ(talk.acknowledged, "1600 800 800 1600 ");
}

TEST(the_model_hears_only_the_start_of_a_pause) {
    Talk finished({"好。|Good."});
    finished.speak(2);
    finished.pause(50);
    CHECK_EQ(finished.asked(), "first 1600, later 800, ");

    Talk unfinished({"早上好|Good", "", "。| morning."});
    unfinished.speak(2);
    unfinished.pause(50);
    CHECK_EQ(unfinished.asked(), "first 1600, later 800, later 800, ");
    CHECK_EQ(unfinished.target, "Good morning.");
}

TEST(three_silent_blocks_bring_the_fallback_and_leave_nothing_unacknowledged) {
    for (const std::size_t spoken : {1u, 2u, 3u}) {
        Talk talk(std::deque<std::string>(spoken + 2, ""));
        talk.model.script.push_back("好。|Good.");
        talk.speak(spoken);
        talk.pause(2);
        CHECK_EQ(talk.target, "");
        talk.pause(1);
        CHECK_EQ(talk.target, "Good.");
        CHECK_EQ(talk.total_ms, 800 * (spoken + 3));
        CHECK(talk.model.most_discouraged > 0);
    }
}

TEST(the_fallback_gets_only_what_came_after_the_last_translation) {
    Talk talk({"一。|One.", "二| ", "", "二三。|Two, three.", "四。|Four."});
    talk.speak(4);
    talk.flush();
    talk.speak(2);
    CHECK_EQ(talk.asked(), "first 1600, later 800, later 800, clear, whole 1600, clear, first 1600, ");
    CHECK_EQ(talk.acknowledged, "1600 800 800 0 1600 ");
    CHECK_EQ(talk.source, "一。二三。四。");
    CHECK_EQ(talk.target, "One. Two, three. Four.");
}

TEST(a_model_that_keeps_waiting_is_made_to_translate_within_30_s) {
    Talk talk({});
    talk.speak(37);
    CHECK(contains(talk.asked(), "clear, whole 29600, clear, "));
}

TEST(noise_and_clicks_get_no_fallback) {
    Talk noise({});
    noise.play(hiss(80 * BLOCK, 2000));
    noise.flush();
    CHECK(!contains(noise.asked(), "whole"));

    Talk click({});
    click.play(tone(samples_in_ms(100)));
    click.pause(6);
    CHECK_EQ(click.asked(), "first 1600, later 800, later 800, ");
}

TEST(the_last_turn_is_padded_and_acknowledges_only_real_audio) {
    Talk talk({"一|One", "二。| two."});
    talk.play(syllables(FIRST_TURN + samples_in_ms(300)));
    talk.flush();
    talk.flush();
    CHECK_EQ(talk.asked(), "first 1600, later 800, ");
    CHECK_EQ(talk.acknowledged, "1600 300 ");
}

TEST(a_flush_lets_the_model_finish_its_sentence) {
    Talk talk({"早上好|Good", "。| morning."});
    talk.speak(2);
    talk.flush();
    CHECK_EQ(talk.target, "Good morning.");
    CHECK_EQ(talk.acknowledged, "1600 0 ");
}

TEST(a_source_with_no_separator_is_shown_once_and_translated_later) {
    Talk talk({"早上", "早上好。", "Good morning."});
    talk.speak(2);
    CHECK_EQ(talk.source, "早上");
    talk.flush();
    CHECK_EQ(talk.asked(), "first 1600, clear, whole 1600, separator, clear, ");
    CHECK_EQ(talk.source, "早上好。");
    CHECK_EQ(talk.target, "Good morning.");
}

TEST(the_fallback_replaces_an_answer_that_reaches_the_cap) {
    Talk talk({"好|no no no no no no", "好。|Good."}, 16384, 12);
    talk.speak(2);
    CHECK_EQ(talk.asked(), "first 1600, clear, whole 1600, clear, ");
    CHECK_EQ(talk.source, "好。");
    CHECK_EQ(talk.target, "Good.");
}

TEST(a_fallback_that_loops_says_it_once) {
    Talk talk({"", "H" + std::string(500, 'm'), "Go" + std::string(500, '!')});
    talk.speak(2);
    talk.flush();
    CHECK_EQ(talk.source, "Hm");
    CHECK_EQ(talk.target, "Go!");
}

TEST(the_end_of_the_sequence_keeps_its_text_and_ends_the_context) {
    Talk talk({"一。|One.$", "$", "二。|Two."});
    talk.speak(4);
    CHECK_EQ(talk.asked(), "first 1600, clear, first 1600, clear, whole 1600, clear, ");
    CHECK_EQ(talk.target, "One. Two.");
}

TEST(a_filling_context_ends_at_a_pause_and_not_before) {
    Talk talk({}, 2048);
    talk.fill_to(0.76);
    talk.model.script = {"。|."};
    talk.speak(1);
    CHECK_EQ(talk.asked(), "later 800, ");
    talk.pause(1);
    CHECK_EQ(talk.asked(), "later 800, clear, ");
}

TEST(with_no_pause_a_context_ends_with_a_sentence) {
    Talk talk({}, 8192);
    talk.fill_to(0.86);
    talk.model.script = {"。|."};
    talk.speak(1);
    CHECK_EQ(talk.asked(), "later 800, clear, ");
}

TEST(a_full_context_translates_what_is_pending_before_it_ends) {
    Talk talk({}, 1024);
    talk.fill_to(0.7);
    while (talk.model.position() > 0) talk.speak(1);
    CHECK(contains(talk.asked(), "later 800, clear, whole "));
}

TEST(a_restart_takes_the_new_direction_and_a_first_turn) {
    Talk talk({"一。|One."});
    talk.speak(2);
    talk.interpreter.restart(Prompt::streaming(Direction::EnZh));
    talk.speak(2);
    talk.flush();
    CHECK_EQ(talk.asked(), "first 1600, clear, first-en-zh 1600, clear, whole-en-zh 1600, clear, ");
}

TEST(any_talk_is_acknowledged_exactly_and_never_overfills_the_context) {
    const std::string answers[] = {"", "", "", "a", "a|", "a|b", "a|b.", "$", "\xE4|\xBD", std::string(900, 'x')};
    for (unsigned seed = 1; seed <= 24; ++seed) {
        std::mt19937 random(seed);
        Talk talk({}, 256 << seed % 4, seed % 2 ? 128 : 2048);
        talk.model.improvise = [&] { return answers[random() % (seed % 3 ? 7 : std::size(answers))]; };
        std::size_t samples = 0;
        for (int step = 0; step < 100; ++step) {
            const std::size_t length = random() % (4 * BLOCK);
            talk.play(random() % 3 ? Audio(length) : syllables(length));
            samples += length;
            CHECK(samples / SAMPLES_PER_MS - talk.total_ms <= 1600);
            if (random() % 20 == 0) talk.flush();
        }
        talk.flush();
        CHECK_EQ(talk.total_ms, samples / SAMPLES_PER_MS);
        CHECK(talk.highest_position <= 0.9 * talk.model.size);
        CHECK(talk.model.longest_audio <= samples_in_ms(30'000));
    }
}
