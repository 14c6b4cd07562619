# shellcheck shell=bash
# Building for other systems on Linux. It is sourced after common.sh.
# shellcheck disable=SC2154  # common.sh sets root.

platforms="$root/target/platforms"

# Gets Rust's library for the target $1. `cross_flags` is then what cargo needs for it.
# It changes the path and the folder of builds, so call it in a subshell.
use_rust_for() {
    # In a folder of its own, or two compilers would each undo the other's work.
    export CARGO_TARGET_DIR="$platforms/build"
    cross_flags=(--locked --target "$1")
    local toolchain="$platforms/toolchain"
    if [ ! -d "$toolchain" ] && have rustup && rustup target add "$1" </dev/null >/dev/null 2>&1; then return; fi

    # A library fits only the compiler that built it, and conda-forge has none of 1.95 for macOS.
    local part packages=()
    for part in rust rust-src rust-std-{"$(uname -m)-unknown-linux-gnu",aarch64-apple-darwin,x86_64-pc-windows-msvc}; do
        packages+=("$part=1.96.0")
    done
    if [ "$(cat "$toolchain/.stamp" 2>/dev/null)" != "${packages[*]}" ]; then
        have micromamba || die "rustup could not add the target $1. Let it, or install micromamba to get it with"
        say "fetching Rust with its libraries for other systems"
        rm -rf "$toolchain"
        # Its one dependency is a C compiler, which booth's own build has needed already.
        micromamba create --quiet --yes --no-deps --prefix "$toolchain" --override-channels --channel conda-forge \
            "${packages[@]}" </dev/null >&2 || die "micromamba could not get ${packages[*]} from conda-forge"
        echo "${packages[*]}" >"$toolchain/.stamp"
    fi
    PATH="$toolchain/bin:$PATH"
    if [ ! -d "$toolchain/lib/rustlib/$1" ]; then
        export RUSTC_BOOTSTRAP=1
        cross_flags+=("-Zbuild-std=std,panic_abort")
    fi
}

# The same, with the C compiler and the native libraries that linking needs. Those are then in BOOTH_LIB_DIR.
use_compilers_for() {
    local cc cxx name=${1//-/_}
    case $1 in
    x86_64-pc-windows-gnu)
        cc=x86_64-w64-mingw32-gcc-posix cxx=x86_64-w64-mingw32-g++-posix
        need "$cc" "$cxx"
        ;;
    aarch64-unknown-linux-gnu)
        cc=aarch64-linux-gnu-gcc cxx=aarch64-linux-gnu-g++
        need "$cc" "$cxx"
        if [ ! -e /usr/lib/aarch64-linux-gnu/libasound.so ] || [ ! -e /usr/lib/aarch64-linux-gnu/libstdc++.so.6 ]; then
            install_packages_for arm64 libasound2-dev libstdc++6
        fi
        export PKG_CONFIG_ALLOW_CROSS=1 PKG_CONFIG_LIBDIR_aarch64_unknown_linux_gnu=/usr/lib/aarch64-linux-gnu/pkgconfig
        ;;
    *) die "booth can be built here for x86_64-pc-windows-gnu and aarch64-unknown-linux-gnu, and not for $1" ;;
    esac
    use_rust_for "$1"
    export "CC_$name=$cc" "CXX_$name=$cxx" "CARGO_TARGET_$(tr '[:lower:]' '[:upper:]' <<<"$name")_LINKER=$cc"
    # libclang does not find even stdbool.h for another system.
    export "BINDGEN_EXTRA_CLANG_ARGS_$name=-idirafter $("$cc" -print-file-name=include)"
    export BOOTH_LIB_DIR="$CARGO_TARGET_DIR/$1/lib/booth" SHERPA_ONNX_LIB_DIR="$CARGO_TARGET_DIR/$1/lib/booth"
    need pip
    python3 "$root/tools/packaging/wheels.py" libraries "$BOOTH_LIB_DIR" "$1"
    local file
    for file in "$root"/target/lib/booth/{zf_xiaoxiao.bin,LICENSE-kokoro}; do
        [ ! -e "$file" ] || cp "$file" "$BOOTH_LIB_DIR"
    done
}

# Debian's packages of the architecture $1.
install_packages_for() {
    local architecture=$1
    shift
    { as_root dpkg --add-architecture "$architecture" && install_packages "${@/%/:$architecture}"; } </dev/null >&2 ||
        die "please run, as root: dpkg --add-architecture $architecture && apt-get install ${*/%/:$architecture}"
}
