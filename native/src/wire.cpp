#include "wire.h"

#include <unistd.h>

#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <nlohmann/json.hpp>

namespace booth {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t HEADER_BYTES = 5;
constexpr std::size_t MAX_PAYLOAD_BYTES = 1 << 20;
constexpr char KIND_PCM = 0;
constexpr char KIND_JSON = 1;

/// What stdin has now, up to `most` bytes. Empty at its end.
std::string read_some(std::size_t most) {
    std::string bytes(most, '\0');
    ssize_t count;
    while ((count = read(STDIN_FILENO, bytes.data(), most)) < 0) {
        if (errno != EINTR) throw Fault(std::string("cannot read stdin: ") + std::strerror(errno) + ". Pipe audio in");
    }
    bytes.resize(static_cast<std::size_t>(count));
    return bytes;
}

/// Shorter than `count` only at the end of stdin.
std::string read_all(std::size_t count) {
    std::string bytes;
    while (bytes.size() < count) {
        const std::string more = read_some(count - bytes.size());
        if (more.empty()) break;
        bytes += more;
    }
    return bytes;
}

std::uint32_t little_endian(std::string_view bytes) {
    std::uint32_t number = 0;
    for (auto byte = bytes.rbegin(); byte != bytes.rend(); ++byte) {
        number = number << 8 | static_cast<unsigned char>(*byte);
    }
    return number;
}

End bad_frame(const std::string& cause) {
    return {Fault(cause + ". Send frames as docs/engine-protocol.md describes, or plain PCM without --framed")};
}

Message parse_control(const std::string& payload) {
    // Controls are flat. Leaving out what is nested keeps a deep one from exhausting the stack.
    const auto is_shallow = [](int depth, Json::parse_event_t, Json&) { return depth <= 1; };
    const Json control = Json::parse(payload, is_shallow, /*allow_exceptions=*/false);
    const auto text = [&](const char* key) {
        const auto field = control.find(key);
        return field != control.end() && field->is_string() ? field->get<std::string>() : "";
    };
    const std::string type = text("type");
    if (type.empty()) return bad_frame("a control is not a JSON object with a type");
    if (type == "flush") return Control{Control::Kind::Flush, ""};
    if (type == "reset") return Control{Control::Kind::Reset, ""};
    if (type == "direction") return Control{Control::Kind::Direction, text("direction")};
    return Control{Control::Kind::Other, ""};
}

void write_line(const Json& line) {
    // A path in a message need not be UTF-8.
    std::puts(line.dump(-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace).c_str());
    std::fflush(stdout);
}

}  // namespace

Message Input::next() {
    if (framed_) return next_frame();
    const std::string bytes = read_some(BLOCK * sizeof(std::int16_t));
    if (bytes.empty()) return End{};
    return decode(bytes);
}

Message Input::next_frame() {
    const std::string header = read_all(HEADER_BYTES);
    if (header.empty()) return End{};
    if (header.size() < HEADER_BYTES) return bad_frame("stdin ended inside a frame");
    const char kind = header[0];
    if (kind != KIND_PCM && kind != KIND_JSON) {
        return bad_frame("a frame is of the unknown kind " + std::to_string(static_cast<unsigned char>(kind)));
    }
    const std::size_t length = little_endian(header.substr(1));
    if (length > MAX_PAYLOAD_BYTES) return bad_frame("a frame of " + std::to_string(length) + " bytes is over 1 MiB");
    const std::string payload = read_all(length);
    if (payload.size() < length) return bad_frame("stdin ended inside a frame");
    if (kind == KIND_PCM) return decode(payload);
    // Audio after a control starts on a whole sample.
    half_sample_.clear();
    return parse_control(payload);
}

Audio Input::decode(const std::string& bytes) {
    const std::string pcm = half_sample_ + bytes;
    Audio audio(pcm.size() / 2);
    for (std::size_t at = 0; at < audio.size(); ++at) {
        audio[at] = static_cast<float>(static_cast<std::int16_t>(little_endian({&pcm[2 * at], 2}))) / 32768;
    }
    half_sample_ = pcm.substr(2 * audio.size());
    return audio;
}

void write_ready(int context_size) { write_line({{"type", "ready"}, {"n_ctx", context_size}}); }

void write_turn(std::uint64_t index, const Turn& turn, double gen_ms) {
    write_line({{"type", "turn"},
                {"i", index},
                {"ms", turn.ms},
                {"src", turn.source},
                {"tgt", turn.target},
                {"n_gen", turn.tokens},
                {"gen_ms", std::round(gen_ms * 10) / 10},
                {"pos", turn.position}});
}

void write_ack() { write_line({{"type", "ack"}}); }

void write_done(std::uint64_t turns) { write_line({{"type", "done"}, {"turns", turns}}); }

void write_error(const std::string& message) { write_line({{"type", "error"}, {"message", message}}); }

}  // namespace booth
