// What Hy-SimulMT is told: its markers, and Tencent's instructions.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace booth {

/// The texts of special tokens. The bars are U+FF5C, and the low blocks U+2581.
namespace marker {
inline const std::string BEGIN = "<｜hy_begin▁of▁sentence｜>";
inline const std::string USER = "<｜hy_User｜>";
inline const std::string ASSISTANT = "<｜hy_Assistant｜>";
inline const std::string SOURCE = "<｜hy_place▁holder▁no▁790｜>";
inline const std::string TARGET = "<｜hy_place▁holder▁no▁791｜>";
inline const std::string END_OF_TURN = "<｜hy_EOT｜>";
inline const std::string ENDS_OF_SEQUENCE[] = {"<｜hy_end▁of▁sentence｜>", "<eos:6124c78e>"};
}  // namespace marker

enum class Direction { ZhEn, EnZh };

/// Throws a Fault for a direction that the model does not have.
Direction parse_direction(std::string_view name);

/// The direction into the language that `instruction` names last, if it names one.
std::optional<Direction> direction_named_in(std::string_view instruction);

/// The text around a turn's audio. It never holds the audio markers, which mtmd adds.
struct Prompt {
    Direction direction;
    /// Before the audio of a context's first turn. Later turns have marker::USER alone.
    std::string opening;
    /// After the audio of every turn.
    std::string closing;

    static Prompt streaming(Direction direction);
    /// Asks for all of the audio to be translated at once.
    static Prompt whole_utterance(Direction direction);
    /// From a bare instruction, or from a whole template with `<__media__>` where the audio goes.
    static Prompt custom(Direction direction, std::string_view text);
};

}  // namespace booth
