# .cargo/config.toml has llama.cpp's build read this. llama-cpp-2 asks for the `common` library even with that feature
# off. Nothing here calls it, and it takes as long to compile as all the rest.
set(LLAMA_BUILD_COMMON OFF)
