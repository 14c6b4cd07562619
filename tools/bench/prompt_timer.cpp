// Prints the least time, in ms, in which llama.cpp reads 32 tokens: prompt_timer MODEL THREADS BACKENDS_FOLDER

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <vector>

#include "ggml-backend.h"
#include "llama.h"

int main(int count, char **arguments) {
    if (count != 4) return 2;
    ggml_backend_load_all_from_path(arguments[3]);
    llama_model *model = llama_model_load_from_file(arguments[1], llama_model_default_params());
    llama_context_params parameters = llama_context_default_params();
    parameters.n_threads = parameters.n_threads_batch = std::atoi(arguments[2]);
    llama_context *context = model ? llama_init_from_model(model, parameters) : nullptr;
    if (!context) return 1;

    std::vector<llama_token> prompt(32);
    std::iota(prompt.begin(), prompt.end(), 1000);
    std::chrono::duration<double, std::milli> least = std::chrono::hours(1);
    for (int run = 0; run < 5; ++run) {
        llama_memory_clear(llama_get_memory(context), false);
        const auto began = std::chrono::steady_clock::now();
        if (llama_decode(context, llama_batch_get_one(prompt.data(), static_cast<int>(prompt.size()))) != 0) return 1;
        llama_synchronize(context);
        least = std::min<decltype(least)>(least, std::chrono::steady_clock::now() - began);
    }
    std::printf("%.0f\n", least.count());
}
