#include "prompt.h"

#include "fault.h"
#include "text.h"

namespace booth {
namespace {

constexpr std::string_view MEDIA = "<__media__>";
const std::string HEAD = marker::BEGIN + "<｜reasoning_mode｜>reasoning_effort:no_think" + marker::USER;
const std::string ANSWER_HEAD = marker::ASSISTANT + "<think></think>" + marker::SOURCE;

std::string target_language(Direction direction) { return direction == Direction::ZhEn ? "英文" : "中文"; }

}  // namespace

Direction parse_direction(std::string_view name) {
    const std::string lower = ascii_lowercase(name);
    if (lower == "zh-en" || lower == "zh-tw-en") return Direction::ZhEn;
    if (lower == "en-zh" || lower == "en-zh-tw") return Direction::EnZh;
    throw Fault("Hy-SimulMT interprets only zh-en and en-zh, not \"" + std::string(name.substr(0, 40)) +
                "\". Choose one of those, or another engine");
}

std::optional<Direction> direction_named_in(std::string_view instruction) {
    const std::string lower = ascii_lowercase(instruction);
    const auto last_mention = [&](std::initializer_list<std::string_view> names) {
        std::optional<std::size_t> last;
        for (const std::string_view name : names) {
            if (const std::size_t at = lower.rfind(name); at != std::string::npos && at > last) last = at;
        }
        return last;
    };
    const auto english = last_mention({"英文", "英语", "english"});
    const auto chinese = last_mention({"中文", "汉语", "chinese"});
    if (!english && !chinese) return std::nullopt;
    return english > chinese ? Direction::ZhEn : Direction::EnZh;
}

Prompt Prompt::streaming(Direction direction) {
    return custom(direction, "请完成下面的同声传译任务，将陆续收到的语音翻译成" + target_language(direction) +
                                 "。请结合上下文边听边译，输出能够确定的译文，不必等待整句结束。");
}

Prompt Prompt::whole_utterance(Direction direction) {
    return custom(direction, "把这段语音翻译成" + target_language(direction) + "，要全部输出，不要分块。");
}

Prompt Prompt::custom(Direction direction, std::string_view text) {
    const std::size_t media = text.find(MEDIA);
    if (media != text.rfind(MEDIA)) throw UsageFault("-p has <__media__> twice. Give it once, where the audio goes");
    std::string opening(text.substr(0, media));
    std::string closing(media == std::string_view::npos ? "" : text.substr(media + MEDIA.size()));
    if (!contains(opening, marker::BEGIN)) opening = HEAD + opening;
    if (!contains(closing, marker::ASSISTANT)) closing += ANSWER_HEAD;
    // Without it the source text decays into repeats.
    if (!contains(closing, marker::SOURCE)) closing += marker::SOURCE;
    return {direction, opening, closing};
}

}  // namespace booth
