# The parts of llama.cpp that we link: llama, mtmd and ggml, static, from the tree at LLAMA_TREE.

set(LLAMA_BUILD_MTMD ON CACHE BOOL "" FORCE)
foreach(unwanted
        BUILD_SHARED_LIBS GGML_OPENMP LLAMA_ALL_WARNINGS LLAMA_BUILD_APP LLAMA_BUILD_COMMON LLAMA_BUILD_EXAMPLES
        LLAMA_BUILD_SERVER LLAMA_BUILD_TESTS LLAMA_BUILD_TOOLS LLAMA_OPENSSL LLAMA_SUBPROCESS MTMD_VIDEO)
    set(${unwanted} OFF CACHE BOOL "" FORCE)
endforeach()
# Off, ggml takes AVX2, FMA and F16C on x86-64 (2013 and later), and the compiler's baseline elsewhere.
set(GGML_NATIVE OFF CACHE BOOL "Use every instruction of this machine's CPU")
if(APPLE)
    set(GGML_METAL ON CACHE BOOL "")
    set(GGML_METAL_EMBED_LIBRARY ON CACHE BOOL "")
endif()

add_subdirectory("${LLAMA_TREE}" llama.cpp EXCLUDE_FROM_ALL)

# The bundled tree only ever runs the tiny model, so its compile time counts for more than its speed.
if(LLAMA_TREE_IS_BUNDLED)
    foreach(library llama mtmd ggml)
        target_compile_options(${library} PRIVATE -O0)
    endforeach()
    foreach(library ggml-base ggml-cpu)
        target_compile_options(${library} PRIVATE -O1)
    endforeach()
    file(GLOB mtmd_core "${LLAMA_TREE}/tools/mtmd/*.cpp")
    set_target_properties(mtmd PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 16)
    set_source_files_properties(${mtmd_core} TARGET_DIRECTORY mtmd PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    set_source_files_properties("${LLAMA_TREE}/tools/mtmd/mtmd-audio.cpp"
        TARGET_DIRECTORY mtmd PROPERTIES COMPILE_OPTIONS -O2)
endif()

# LLAMA_COMPILED is a CMake folder in which cargo has compiled this same tree, all but mtmd.
if(LLAMA_COMPILED)
    set(compiled bin/libllama.so bin/libggml.so bin/libggml-base.so)
    list(TRANSFORM compiled PREPEND "${LLAMA_COMPILED}/")
    foreach(property LINK_LIBRARIES INTERFACE_LINK_LIBRARIES)
        get_target_property(libraries mtmd ${property})
        list(REMOVE_ITEM libraries llama ggml)
        set_target_properties(mtmd PROPERTIES ${property} "${libraries};${compiled};${CMAKE_DL_LIBS}")
    endforeach()
    target_include_directories(mtmd PRIVATE "${LLAMA_TREE}/include" "${LLAMA_TREE}/ggml/include")
endif()

# mtmd brings llama and ggml. Their headers are not held to our warnings.
add_library(llama-libraries INTERFACE)
target_link_libraries(llama-libraries INTERFACE mtmd)
target_include_directories(llama-libraries SYSTEM INTERFACE
    "${LLAMA_TREE}/include" "${LLAMA_TREE}/ggml/include" "${LLAMA_TREE}/tools/mtmd")
