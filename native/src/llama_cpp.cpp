#include "llama_cpp.h"

#include <ggml-backend.h>
#include <mtmd-helper.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <mutex>

#include "fault.h"
#include "prompt.h"
#include "text.h"
#include "weights.h"

namespace booth {
namespace {

constexpr int BATCH = 512;

/// llama.cpp gives the reason for a failure only in its log.
struct Log {
    static constexpr std::size_t KEPT_BYTES = 600;

    std::mutex mutex;
    bool verbose = false;
    /// The latest ones.
    std::string errors;
} library_log;

void handle_log(ggml_log_level level, const char* text, void*) {
    const std::lock_guard lock(library_log.mutex);
    if (library_log.verbose) std::fputs(text, stderr);
    if (level != GGML_LOG_LEVEL_ERROR) return;
    std::string& errors = library_log.errors;
    errors += text;
    errors.erase(0, errors.size() - std::min(errors.size(), Log::KEPT_BYTES));
}

Fault failure(const std::string& what, const std::string& fix) {
    const std::lock_guard lock(library_log.mutex);
    std::string reason = library_log.errors.substr(0, library_log.errors.find_last_not_of('\n') + 1);
    std::replace(reason.begin(), reason.end(), '\n', ' ');
    return Fault(what + (reason.empty() ? "" : " (" + reason + ")") + ". " + fix);
}

Fault load_failure(const std::string& path) {
    const Fault fault = failure("cannot load " + path,
                                "Check that it is Hy-SimulMT and that memory is free. If the GPU is short, lower -ngl");
    // How a llama.cpp without the hyv3_speech projector refuses the tower inside the weights.
    if (contains(fault.what(), "wrong number of tensors") || contains(fault.what(), "unknown projector type")) {
        return Fault("this build of llama.cpp cannot load the audio tower in " + path +
                     ". Check out the fork that docs/hy-simulmt.md names, and run: native/build --tree DIR");
    }
    return fault;
}

Fault compute_failure() { return failure("the model failed to compute", "Free some memory, or lower -c or -ngl"); }

}  // namespace

LlamaCpp::LlamaCpp(const Options& options) : sampler_(options.temperature), tracing_(options.trace) {
    library_log.verbose = options.verbose;
    llama_log_set(handle_log, nullptr);
    mtmd_helper_log_set(handle_log, nullptr);
    check_weights(options.model);
    check_projector(options.projector);
    ggml_backend_load_all();
    llama_backend_init();

    llama_model_params model_params = llama_model_default_params();
    model_params.n_gpu_layers = options.gpu_layers;
    model_.reset(llama_model_load_from_file(options.model.c_str(), model_params));
    if (!model_) throw load_failure(options.model);
    vocab_ = llama_model_get_vocab(model_.get());
    find_markers(options.model);
    load_projector(options);

    llama_context_params context_params = llama_context_default_params();
    context_params.n_ctx = static_cast<std::uint32_t>(options.context_size);
    // llama.cpp shrinks the batch to the context as asked for, before it rounds that up to a multiple of 256.
    context_params.n_ctx = (context_params.n_ctx + 255) / 256 * 256;
    context_params.n_batch = context_params.n_ubatch = BATCH;
    context_params.n_threads = context_params.n_threads_batch = options.threads;
    context_.reset(llama_init_from_model(model_.get(), context_params));
    if (!context_) throw failure("cannot make a context", "Free some memory, or lower -c or -ngl");
}

void LlamaCpp::find_markers(const std::string& path) {
    const auto only_token = [&](const std::string& text) {
        const std::vector<llama_token> ids = tokenize(text);
        if (ids.size() == 1) return ids.front();
        throw Fault(path + " is not Hy-SimulMT: it has no token " + text + ". Run: booth models fetch hy-simulmt");
    };
    for (const std::string& text : {marker::BEGIN, marker::USER, marker::ASSISTANT}) only_token(text);
    source_ = only_token(marker::SOURCE);
    separator_ = only_token(marker::TARGET);
    end_of_turn_ = only_token(marker::END_OF_TURN);
    for (const std::string& text : marker::ENDS_OF_SEQUENCE) {
        if (const auto ids = tokenize(text); ids.size() == 1) ends_of_sequence_.push_back(ids.front());
    }
}

void LlamaCpp::load_projector(const Options& options) {
    mtmd_context_params params = mtmd_context_params_default();
    params.use_gpu = options.gpu_layers != 0;
    params.n_threads = options.threads;
    params.print_timings = false;
    params.warmup = false;
    projector_.reset(mtmd_init_from_file(options.projector.c_str(), model_.get(), params));
    if (!projector_) throw load_failure(options.projector);
    if (mtmd_get_audio_sample_rate(projector_.get()) != static_cast<int>(samples_in_ms(1000))) {
        throw Fault(options.projector + " does not take 16 kHz audio. Give this model's projector with --mmproj");
    }
}

int LlamaCpp::capacity() const { return static_cast<int>(llama_n_ctx(context_.get())); }

void LlamaCpp::clear() {
    if (tracing_) std::fputs("clear\n", stderr);
    llama_memory_clear(llama_get_memory(context_.get()), /*data=*/false);
    position_ = 0;
}

void LlamaCpp::feed_text(const std::string& text) { decode(tokenize(text)); }

void LlamaCpp::feed_token(const Token& token) { decode({token.id}); }

void LlamaCpp::feed_audio(const Audio& audio) {
    const Stopwatch stopwatch(time_in_model_);
    const mtmd::bitmap_ptr bitmap(mtmd_bitmap_init_from_audio(audio.size(), audio.data()));
    const mtmd::input_chunks_ptr chunks(mtmd_input_chunks_init());
    const mtmd_input_part part{/*text=*/nullptr, bitmap.get()};
    const mtmd_input_part* const parts[] = {&part};
    if (mtmd_tokenize_from_parts(projector_.get(), chunks.get(), parts, 1, /*add_special=*/false) != 0) {
        throw compute_failure();
    }
    check_room(mtmd_helper_get_n_pos(chunks.get()));
    if (tracing_) trace(chunks.get());
    if (mtmd_helper_eval_chunks(projector_.get(), context_.get(), chunks.get(), position_, /*seq_id=*/0, BATCH,
                                /*logits_last=*/false, &position_) != 0) {
        throw compute_failure();
    }
}

Token LlamaCpp::predict(const std::vector<std::int32_t>& discouraged) {
    const float* logits;
    {
        // This is where a GPU's work is waited for.
        const Stopwatch stopwatch(time_in_model_);
        logits = llama_get_logits_ith(context_.get(), -1);
    }
    if (!logits) throw compute_failure();
    const llama_token id = sampler_.pick({logits, logits + llama_vocab_n_tokens(vocab_)}, discouraged);
    if (id == separator_) return {Token::Kind::Separator, id, ""};
    if (id == end_of_turn_) return {Token::Kind::EndOfTurn, id, ""};
    if (std::count(ends_of_sequence_.begin(), ends_of_sequence_.end(), id) > 0 || llama_vocab_is_eog(vocab_, id)) {
        return {Token::Kind::EndOfSequence, id, ""};
    }
    return {Token::Kind::Text, id, id == source_ || llama_vocab_is_control(vocab_, id) ? "" : text_of(id)};
}

std::vector<llama_token> LlamaCpp::tokenize(const std::string& text) const {
    const auto into = [&](llama_token* ids, std::int32_t room) {
        return llama_tokenize(vocab_, text.data(), static_cast<std::int32_t>(text.size()), ids, room,
                              /*add_special=*/false, /*parse_special=*/true);
    };
    // Given no room, it returns minus the size that it needs. So does llama_token_to_piece.
    const std::int32_t count = -into(nullptr, 0);
    std::vector<llama_token> ids(static_cast<std::size_t>(count));
    into(ids.data(), count);
    return ids;
}

std::string LlamaCpp::text_of(llama_token id) const {
    const auto into = [&](std::string& text) {
        const auto room = static_cast<std::int32_t>(text.size());
        return llama_token_to_piece(vocab_, id, text.data(), room, /*lstrip=*/0, /*special=*/false);
    };
    std::string text;
    text.resize(static_cast<std::size_t>(std::abs(into(text))));
    into(text);
    return text;
}

void LlamaCpp::decode(std::vector<llama_token> ids) {
    const int count = static_cast<int>(ids.size());
    check_room(count);
    if (tracing_) trace(ids.data(), ids.size());
    const Stopwatch stopwatch(time_in_model_);
    for (int start = 0; start < count; start += BATCH) {
        const llama_batch batch = llama_batch_get_one(ids.data() + start, std::min(BATCH, count - start));
        if (llama_decode(context_.get(), batch) != 0) throw compute_failure();
    }
    position_ += count;
}

void LlamaCpp::check_room(int positions) const {
    if (position_ + positions > capacity()) {
        throw Fault("the prompt does not fit a context of " + std::to_string(capacity()) +
                    " positions. Raise -c, or shorten -p");
    }
}

void LlamaCpp::trace(const llama_token* ids, std::size_t count) const {
    for (std::size_t at = 0; at < count; ++at) {
        std::fprintf(stderr, "token %d %s\n", ids[at], llama_vocab_get_text(vocab_, ids[at]));
    }
}

void LlamaCpp::trace(const mtmd_input_chunks* chunks) const {
    for (std::size_t at = 0; at < mtmd_input_chunks_size(chunks); ++at) {
        const mtmd_input_chunk* chunk = mtmd_input_chunks_get(chunks, at);
        if (mtmd_input_chunk_get_type(chunk) == MTMD_INPUT_CHUNK_TYPE_TEXT) {
            std::size_t count = 0;
            const llama_token* ids = mtmd_input_chunk_get_tokens_text(chunk, &count);
            trace(ids, count);
        } else {
            std::fprintf(stderr, "audio %d\n", mtmd_input_chunk_get_n_pos(chunk));
        }
    }
}

}  // namespace booth
