#include "text.h"

#include "check.h"
#include "prompt.h"
#include "sampler.h"
#include "transcript.h"

using namespace booth;

namespace {

std::string joined(std::string_view first, std::string_view second, bool new_context) {
    Transcript transcript;
    const std::string shown = transcript.append(first);
    if (new_context) transcript.break_context();
    return shown + transcript.append(second);
}

std::string restated(std::string_view first, std::string_view whole) {
    Transcript transcript;
    const std::string shown = transcript.append(first);
    return shown + transcript.restate(whole);
}

}  // namespace

TEST(text_split_at_any_byte_comes_out_whole) {
    const std::string text = "aé 你好😀.";
    for (std::size_t cut = 0; cut <= text.size(); ++cut) {
        CHECK_EQ(joined(text.substr(0, cut), text.substr(cut), false), text);
    }
}

TEST(bytes_that_make_no_character_are_left_out) {
    CHECK_EQ(joined("x\xE4", "y\xBD\xFF\xC0\x80\xED\xA0\x80\xE0\x80\x80\xF4\x90\x80\x80z", false), "xyz");
    CHECK_EQ(joined("\xE4", "\xBD\xA0好", true), "好");
}

TEST(a_context_keeps_its_own_spaces) {
    CHECK_EQ(joined(" inter", "national", false), "international");
    CHECK_EQ(joined("one ", " two", false), "one two");
    CHECK_EQ(joined("up 3.", "5%", false), "up 3.5%");
    CHECK_EQ(joined("the U.", "S.", false), "the U.S.");
    CHECK_EQ(joined("Go.", "Now.", false), "Go. Now.");
}

TEST(contexts_are_joined_by_a_space_where_the_script_has_them) {
    CHECK_EQ(joined("we went", "home", true), "we went home");
    CHECK_EQ(joined("Go.", " Now.", true), "Go. Now.");
    CHECK_EQ(joined("Go", ", now", true), "Go, now");
    CHECK_EQ(joined("你好。", " 再见", true), "你好。再见");
    CHECK_EQ(joined("用 Chrome", "浏览", true), "用 Chrome浏览");
}

TEST(a_second_reading_adds_only_what_is_new) {
    CHECK_EQ(restated("Good morning", "Good morning, all."), "Good morning, all.");
    CHECK_EQ(restated("so we went,", "So we went. Then home."), "so we went, Then home.");
    CHECK_EQ(restated("an inter", "An international day"), "an international day");
    CHECK_EQ(restated("I saw their", "I saw there was none"), "I saw their was none");
    CHECK_EQ(restated("Go.", "Going home"), "Go. home");
    CHECK_EQ(restated("今天天汽", "今天天气很好。"), "今天天汽很好。");
    CHECK_EQ(restated("你好，", "你好。再见。"), "你好，再见。");
    CHECK_EQ(restated("Hello. Hello.", "Hello."), "Hello. Hello.");
    CHECK_EQ(restated("Hello", ""), "Hello");
}

TEST(a_second_reading_of_other_words_is_kept_whole) {
    CHECK_EQ(restated("Hello", "Good morning."), "Hello Good morning.");
    CHECK_EQ(restated("", "Good morning."), "Good morning.");
}

TEST(a_loop_is_cut_and_a_repeat_is_not) {
    CHECK_EQ(without_loop("I think so so so so s"), "I think so");
    CHECK_EQ(without_loop("bye bye "), "bye bye ");
    CHECK_EQ(without_loop(""), "");
}

TEST(an_instruction_sets_the_direction_by_the_language_that_it_names_last) {
    CHECK(direction_named_in("Translate Chinese into English") == Direction::ZhEn);
    CHECK(direction_named_in("把英文翻译成中文") == Direction::EnZh);
    CHECK(!direction_named_in("Interpret."));
}

TEST(the_sampler_is_greedy_unless_told_otherwise) {
    CHECK_EQ(Sampler(0).pick({1, 10, 9.9f}, {}), 1);
    CHECK_EQ(Sampler(0).pick({1, 10, 9.9f}, {1}), 2);
    CHECK_EQ(Sampler(0).pick({1, 10, 9.3f}, {1, 1, 1}), 1);
    CHECK_EQ(Sampler(0).pick({-1, -1.01f}, {0}), 1);

    // The odds are e to 1.
    Sampler warm(2);
    int seconds = 0;
    for (int draw = 0; draw < 2000; ++draw) seconds += warm.pick({0, 2}, {});
    CHECK(1380 < seconds && seconds < 1540);
}
