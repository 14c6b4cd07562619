# shellcheck shell=bash
# What the scripts share. It is sourced, and has to run on the bash 3.2 of macOS.

root=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd)

# The binary looks for its libraries relative to itself, so the build has to land beside them.
export CARGO_TARGET_DIR="$root/target"
# A shell that was open while rustup ran does not have cargo on its path yet.
command -v cargo >/dev/null || PATH="${CARGO_HOME:-$HOME/.cargo}/bin:$PATH"

say() { printf 'booth: %s\n' "$*" >&2; }

die() {
    say "$@"
    exit 1
}

on_macos() { [ "$(uname -s)" = Darwin ]; }

have() {
    case $1 in
    pip) python3 -m pip --version ;;
    venv) python3 -c 'import ensurepip' ;;
    # On macOS it comes with the command line tools.
    libclang) on_macos || [ -n "${LIBCLANG_PATH-}" ] || compgen -G '/usr/lib/llvm*/lib*/libclang.so*' ||
        compgen -G '/usr/lib*/libclang.so*' ;;
    alsa) pkg-config --exists alsa ;;
    chromium) command -v chromium || command -v chromium-browser || command -v google-chrome ||
        [ -d '/Applications/Google Chrome.app' ] ;;
    *) command -v "$1" ;;
    esac >/dev/null 2>&1
}

package_for() {
    if on_macos; then
        case $1 in
        pip | venv) echo python ;;
        npm) echo node ;;
        chromium) echo google-chrome ;;
        *) echo "$1" ;;
        esac
    else
        case $1 in
        cc | c++ | make) echo build-essential ;;
        libclang) echo libclang-dev ;;
        alsa) echo libasound2-dev ;;
        pactl) echo pulseaudio-utils ;;
        pip | venv) echo "python3-$1" ;;
        node) echo nodejs ;;
        pgrep) echo procps ;;
        qemu-*) echo qemu-user ;;
        x86_64-w64-mingw32-*) echo g++-mingw-w64-x86-64-posix ;;
        aarch64-linux-gnu-*) echo g++-aarch64-linux-gnu ;;
        WebKitWebDriver) echo webkit2gtk-driver ;;
        xvfb-run) echo xvfb ;;
        *) echo "$1" ;;
        esac
    fi
}

as_root() {
    if [ "$(id -u)" = 0 ]; then
        DEBIAN_FRONTEND=noninteractive "$@"
    else
        # sudo can ask for a password only where someone is watching.
        have sudo && { sudo -n true 2>/dev/null || [ -t 2 ]; } && sudo env DEBIAN_FRONTEND=noninteractive "$@"
    fi
}

install_packages() {
    if on_macos; then
        have brew && brew install "$@"
    elif have apt-get; then
        # One dead source fails the update, though the others may have all that is needed.
        as_root apt-get update -qq || true
        as_root apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=120 "$@"
    else
        return 1
    fi
}

# Installs those of the named tools that are missing. Where it cannot, it says what to install, and fails.
# It leaves stdin and stdout alone: under scripts/run they carry the user's audio and booth's results.
need() {
    local tool package packages=()
    for tool; do
        have "$tool" && continue
        package=$(package_for "$tool")
        case " ${packages[*]-} " in *" $package "*) ;; *) packages+=("$package") ;; esac
    done
    [ -n "${packages[*]-}" ] || return 0
    say "installing ${packages[*]}"
    install_packages "${packages[@]}" </dev/null >&2 && return 0
    if on_macos; then
        say "please run: brew install ${packages[*]}"
    elif have apt-get; then
        say "please run, as root: apt-get install ${packages[*]}"
    else
        say "please install your system's packages for what Debian calls: ${packages[*]}"
    fi
    return 1
}

# Makes the folder $1 hold these packages of conda-forge.
conda_install() {
    have micromamba || die "please install micromamba, with which this gets ${*:2}"
    rm -rf "$1"
    micromamba create --quiet --yes --override-channels --channel conda-forge --prefix "$@" </dev/null >&2 ||
        die "micromamba could not get ${*:2} from conda-forge"
}

venv="$root/target/venv"

# Makes the Python environment $1 hold what the file $2 lists. It does nothing, at once, when it already does.
install_requirements() {
    local python="$1/bin/python" list=${2#"$root"/}
    local installed="$1/installed-${list//\//-}"
    # A link to a Python that has since been removed does not count as there.
    if [ ! -x "$python" ] || [ ! -x "$1/bin/pip" ]; then
        need venv
        python3 -m venv --clear "$1"
    fi
    cmp -s "$2" "$installed" && return
    say "installing $list into ${1#"$root"/}"
    "$python" -m pip install --quiet --disable-pip-version-check --requirement "$2" </dev/null >&2
    cp "$2" "$installed"
}

need_python_packages() { install_requirements "$venv" "$root/tools/requirements.txt"; }

# Runs a module of tools/ with the given arguments, in place of this shell and in the user's folder.
exec_tool() { PYTHONPATH="$root/tools" exec "$venv/bin/python" -P -m "$@"; }
