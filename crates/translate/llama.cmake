# .cargo/config.toml has llama.cpp's build read this.

# llama-cpp-2 asks for the `common` library even with that feature off. Nothing here calls it, and it takes as long to
# compile as all the rest.
set(LLAMA_BUILD_COMMON OFF)

# Except on macOS, llama.cpp is a set of shared libraries with one for each family of processor, and takes the best when
# it starts. This puts them beside booth's other libraries.
function(install_for_booth)
    # Each takes a minute to compile. The other x86-64 ones add nothing for quantised weights, or lack AVX2.
    set(wanted "haswell|armv8.0_1")
    if("$ENV{PROFILE}" STREQUAL "release")
        string(APPEND wanted "|alderlake|skylakex|icelake|armv8.2_2|armv8.6_1")
    endif()
    file(CONFIGURE OUTPUT "${CMAKE_BINARY_DIR}/nothing.c" CONTENT "typedef int nothing;\n")
    set(libraries llama ggml ggml-base)
    foreach(backend ${GGML_AVAILABLE_BACKENDS})
        if(backend MATCHES "-(${wanted})$")
            list(APPEND libraries ${backend})
        else()
            set_property(TARGET ${backend} PROPERTY SOURCES "${CMAKE_BINARY_DIR}/nothing.c")
            # What it links would still tell llama.cpp that it suits the processor best.
            set_property(TARGET ${backend} PROPERTY LINK_LIBRARIES "")
            # An older compiler refuses the flags of the newest Arm ones.
            set_property(TARGET ${backend} PROPERTY COMPILE_OPTIONS "")
        endif()
    endforeach()
    file(TO_CMAKE_PATH "$ENV{BOOTH_LIB_DIR}" folder)
    foreach(library ${libraries})
        install(FILES $<TARGET_FILE:${library}> DESTINATION "${folder}")
    endforeach()
endfunction()

function(suit_mingw)
    # Windows has none of the compiler's own libraries, so each of these holds what it needs, and exports none of it.
    add_link_options(-static -Wl,--exclude-libs,libgcc_eh.a:libpthread.a:libwinpthread.a)
    # GCC takes the stack there to be aligned for AVX, and it is not.
    add_compile_options(-Wa,-muse-unaligned-vector-move)
    # Debian's headers have these only for a process. Those for a thread are the same.
    include(CheckSymbolExists)
    check_symbol_exists(THREAD_POWER_THROTTLING_CURRENT_VERSION windows.h has_throttling)
    if(NOT has_throttling)
        foreach(name STATE CURRENT_VERSION EXECUTION_SPEED)
            add_compile_definitions(THREAD_POWER_THROTTLING_${name}=PROCESS_POWER_THROTTLING_${name})
        endforeach()
    endif()
endfunction()

if(GGML_BACKEND_DL AND PROJECT_NAME STREQUAL "llama.cpp")
    # One file for each library, which finds the others beside itself.
    set(CMAKE_PLATFORM_NO_VERSIONED_SONAME ON)
    set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
    set(CMAKE_INSTALL_RPATH "$ORIGIN")
    if(MINGW)
        suit_mingw()
    endif()
    cmake_language(DEFER CALL install_for_booth)
endif()
