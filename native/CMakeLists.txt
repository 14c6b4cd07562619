# Run by native/build, which gives LLAMA_TREE.
cmake_minimum_required(VERSION 3.18)
project(booth-native C CXX)
include(llama.cmake)

# Set only now, so that they hold for our code alone.
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion -Wshadow -Wold-style-cast)
# Only the tests use the bundled tree. A user's compiler may be newer, and warn of things that ours does not.
if(LLAMA_TREE_IS_BUNDLED)
    add_compile_options(-Werror)
endif()

# The turn logic, which knows neither llama.cpp nor I/O.
add_library(turns STATIC
    src/answer.cpp src/audio.cpp src/interpreter.cpp src/prompt.cpp src/sampler.cpp src/text.cpp src/transcript.cpp)
target_include_directories(turns PUBLIC src)

add_executable(llama-mtmd-cli src/llama_cpp.cpp src/main.cpp src/options.cpp src/weights.cpp src/wire.cpp)
target_include_directories(llama-mtmd-cli SYSTEM PRIVATE "${LLAMA_TREE}/vendor")
target_link_libraries(llama-mtmd-cli PRIVATE turns llama-libraries)

add_executable(unit-tests EXCLUDE_FROM_ALL
    tests/audio_test.cpp tests/check.cpp tests/interpreter_test.cpp tests/text_test.cpp)
target_compile_options(unit-tests PRIVATE -O0)
target_link_libraries(unit-tests PRIVATE turns)
