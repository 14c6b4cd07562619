// The model on llama.cpp's `llama` and `mtmd` libraries.
#pragma once

#include <llama-cpp.h>
#include <mtmd.h>

#include "model.h"
#include "options.h"
#include "sampler.h"
#include "stopwatch.h"

namespace booth {

class LlamaCpp final : public Model {
public:
    /// Checks the files and loads them, or throws a Fault.
    explicit LlamaCpp(const Options& options);

    int capacity() const override;
    int position() const override { return position_; }
    void clear() override;
    void feed_text(const std::string& text) override;
    void feed_audio(const Audio& audio) override;
    void feed_token(const Token& token) override;
    Token predict(const std::vector<std::int32_t>& discouraged) override;

    /// All the time spent encoding audio and decoding tokens.
    Milliseconds time_in_model() const { return time_in_model_; }

private:
    void find_markers(const std::string& path);
    void load_projector(const Options& options);
    std::vector<llama_token> tokenize(const std::string& text) const;
    std::string text_of(llama_token id) const;
    void decode(std::vector<llama_token> ids);
    void check_room(int positions) const;
    void trace(const llama_token* ids, std::size_t count) const;
    void trace(const mtmd_input_chunks* chunks) const;

    // In this order, as the two contexts must be freed before the model.
    llama_model_ptr model_;
    llama_context_ptr context_;
    mtmd::context_ptr projector_;
    const llama_vocab* vocab_ = nullptr;

    llama_token source_ = 0, separator_ = 0, end_of_turn_ = 0;
    std::vector<llama_token> ends_of_sequence_;

    Sampler sampler_;
    bool tracing_;
    llama_pos position_ = 0;
    Milliseconds time_in_model_{};
};

}  // namespace booth
