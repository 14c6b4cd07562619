#include "weights.h"

#include <ggml-cpp.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "fault.h"
#include "text.h"

namespace booth {
namespace {

const std::string FETCH = "booth models fetch hy-simulmt";

gguf_context_ptr read_header(const std::string& path) {
    if (!std::ifstream(path)) {
        throw Fault("cannot open " + path + ": " + std::strerror(errno) + ". Check the path, or run: " + FETCH);
    }
    if (!std::filesystem::is_regular_file(path)) throw Fault(path + " is not a file. Give the .gguf file itself");
    gguf_context_ptr header(gguf_init_from_file(path.c_str(), {/*no_alloc=*/true, /*ctx=*/nullptr}));
    if (!header) throw Fault(path + " is truncated, or is not a GGUF file. Download it again: " + FETCH);

    std::uintmax_t needed = 0;
    for (std::int64_t tensor = 0; tensor < gguf_get_n_tensors(header.get()); ++tensor) {
        const std::size_t start = gguf_get_data_offset(header.get()) + gguf_get_tensor_offset(header.get(), tensor);
        needed = std::max<std::uintmax_t>(needed, start + gguf_get_tensor_size(header.get(), tensor));
    }
    if (const std::uintmax_t size = std::filesystem::file_size(path); size < needed) {
        throw Fault(path + " is truncated: it has " + std::to_string(size) + " of " + std::to_string(needed) +
                    " bytes. Download it again: " + FETCH);
    }
    return header;
}

/// Empty if there is none.
std::string text_field(const gguf_context_ptr& header, const char* key) {
    const std::int64_t id = gguf_find_key(header.get(), key);
    return id >= 0 && gguf_get_kv_type(header.get(), id) == GGUF_TYPE_STRING ? gguf_get_val_str(header.get(), id) : "";
}

}  // namespace

void check_weights(const std::string& path) {
    // The name inside the file survives a rename. The file's own counts only where that one says nothing.
    std::string name = ascii_lowercase(text_field(read_header(path), "general.name"));
    if (!contains(name, "simulmt") && !contains(name, "interleave")) {
        name = ascii_lowercase(std::filesystem::path(path).filename().string());
        if (!contains(name, "hy-simulmt-30b-a3b-")) return;
    }
    if (!contains(name, "interleave")) {
        throw Fault(path + " is the target-only Hy-SimulMT, which would give only empty turns. " +
                    "booth needs Hy-SimulMT-30B-A3B-Interleave, a file of the same size: " + FETCH);
    }
}

void check_projector(const std::string& path) {
    const gguf_context_ptr header = read_header(path);
    if (text_field(header, "clip.projector_type").empty() && text_field(header, "clip.audio.projector_type").empty()) {
        throw Fault(path + " holds no audio projector. Give the file that does with --mmproj (booth's --hy-mmproj)");
    }
}

}  // namespace booth
