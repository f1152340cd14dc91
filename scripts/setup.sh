#!/usr/bin/env bash
# Installs what `make demo`, `make test` or another target needs and this machine lacks.
# Python packages go in .venv/, programs from conda-forge in .tools/, the rest in the system.
set -euo pipefail

cd "$(dirname "$0")/.."
export PATH="$PWD/.tools/bin:$PATH:${CARGO_HOME:-${HOME:-}/.cargo}/bin"

OLDEST_RUST=1.85
packages=()

say() { printf 'setup: %s\n' "$*" >&2; }
fail() { say "$@"; exit 1; }
has() { command -v "$1" >/dev/null; }
at_least() { printf '%s\n' "$2" "$1" | sort -C -V; }

# System packages

# want DEBIAN_PACKAGES FEDORA_PACKAGES: gathered, so that a user without rights gets one command.
want() {
    local names
    if has apt-get; then read -ra names <<<"$1"; else read -ra names <<<"$2"; fi
    packages+=("${names[@]}")
}

has_rights() { [[ $(id -u) == 0 ]] || sudo -n true 2>/dev/null; }
as_root() { if [[ $(id -u) == 0 ]]; then "$@"; else sudo -n "$@"; fi; }

refresh_apt() {
    if [[ -z ${apt_is_fresh:-} ]] && has apt-get && has_rights; then
        as_root apt-get update -qq || say "apt-get update failed; going on with the lists at hand"
        apt_is_fresh=yes
    fi
}

apt_version() {
    LC_ALL=C apt-cache policy "$1" | sed -n 's/^ *Candidate: \([0-9]*:\)\{0,1\}\([0-9].*\)/\2/p'
}

install_wanted() {
    ((${#packages[@]})) || return 0
    local installer by_hand
    if has apt-get; then
        installer=(apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=300)
        by_hand="sudo apt-get update && sudo apt-get install -y ${packages[*]}"
    elif has dnf; then
        installer=(dnf install -y -q)
        by_hand="sudo dnf install -y ${packages[*]}"
    else
        fail "install these with your package manager, then run make again: ${packages[*]}"
    fi
    has_rights || fail "this needs administrator rights. Run it, then make again:"$'\n'"  $by_hand"
    say "installing ${packages[*]}"
    refresh_apt
    as_root env DEBIAN_FRONTEND=noninteractive "${installer[@]}" "${packages[@]}" >/dev/null ||
        fail "that failed. To see why, run:"$'\n'"  $by_hand"
    packages=()
}

from_conda_forge() {
    local conda action=create
    conda=$(type -P micromamba mamba conda | head -n 1) || true
    [[ -n $conda ]] || return 1
    [[ -d .tools/conda-meta ]] && action=install
    say "installing $* from conda-forge into .tools/"
    "$conda" "$action" -y -q -p "$PWD/.tools" --override-channels -c conda-forge "$@" >/dev/null
}

has_postgres() { has initdb || compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null; }

# The demo needs the tools of one language, and the tests those of all.
needs() { [[ $purpose != demo || $language == "$1" ]]; }

install_programs() {
    has git || want git git
    has bwrap || want bubblewrap bubblewrap
    has prlimit || want util-linux util-linux
    ! needs rust || has cc || want "gcc libc6-dev" gcc
    if [[ $purpose != demo ]]; then
        has chromium || has chromium-browser || want chromium chromium
        has curl || want curl curl
        has jq || want jq jq
        has npm || want npm npm
    fi
    if needs cpp; then
        has g++ || want g++ "gcc-c++ libasan libubsan"
        has cppcheck || want cppcheck cppcheck
    fi
    if needs java; then
        has javac || want default-jdk-headless java-latest-openjdk-devel
        has checkstyle || want checkstyle checkstyle
    fi
    if needs cpp || needs java; then
        has make || want make make
        has clang-format || want clang-format clang-tools-extra
    fi
    if [[ $purpose == cluster ]]; then
        has_postgres || want postgresql postgresql-server
        has redis-server || want redis-server redis
    fi
    install_wanted
    # The sandbox's --disable-userns came with 0.8. If this fails, the last check says so.
    at_least "$(bwrap --version | cut -d ' ' -f 2)" 0.8 || from_conda_forge bubblewrap || true
}

install_actionlint() {
    local module=github.com/rhysd/actionlint/cmd/actionlint@v1.7.7
    if has actionlint || from_conda_forge actionlint; then
        return
    fi
    has go || fail "the tests need actionlint. Install Go, then run make again or:" \
        $'\n'"  GOBIN=\"$PWD/.tools/bin\" go install $module"
    say "installing actionlint into .tools/"
    GOBIN="$PWD/.tools/bin" go install $module
}

install_llama_cpp() {
    has llama-server || from_conda_forge 'llama.cpp=*=cpu*' ||
        fail "this needs llama.cpp's llama-server. Install it, or micromamba, then run make again"
}

# Python

find_python() {
    local python
    for python in python3 python3.{14,13,12,11}; do
        "$python" -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))' 2>/dev/null &&
            echo "$python" && return
    done
    fail "Python 3.11 to 3.14 is needed. Install one (https://www.python.org), then run make again"
}

create_environment() {
    local python
    python=$(find_python)
    if ! "$python" -c 'import ensurepip' 2>/dev/null; then
        want "$python-venv" "$python"
        install_wanted
    fi
    say "creating $venv with $("$python" --version)"
    "$python" -m venv --clear $venv
}

install_package() {
    # An environment does not survive a move of the checkout, or of the Python that made it.
    $venv/bin/pip --version &>/dev/null || $venv/bin/solver --help &>/dev/null || create_environment
    say "installing $requirement and its dependencies into $venv"
    local pip=($venv/bin/python -m pip install -q --disable-pip-version-check)
    # uv is many times faster, but only pip knows a package index set in pip's configuration.
    {
        { [[ -x $venv/bin/uv ]] || "${pip[@]}" uv; } &&
            $venv/bin/uv pip install -q --native-tls --compile-bytecode -p $venv/bin/python \
                -e "$requirement" "${pins[@]}"
    } || "${pip[@]}" -e "$requirement" "${pins[@]}" || fail "the Python packages could not be installed"
}

install_python() {
    local stamp=$venv/installed wanted
    wanted="$PWD $(cksum <pyproject.toml)"
    # Each purpose's requirement is the start of the next one's, which therefore serves it too.
    if [[ -x $venv/bin/python ]] && grep -qsF "$wanted ${requirement%]}" $stamp; then
        return
    fi
    install_package
    echo "$wanted $requirement" >$stamp
}

# Rust

# product STATEMENT: the product itself decides what fits, so that the two never disagree.
product() {
    .venv/bin/python - <<PYTHON
import sys
from solver_dagster.core.config.checks import SandboxSettings
from solver_dagster.core.errors import ToolMissing
from solver_dagster.languages.rust.toolchain import Toolchain
from solver_dagster.core.sandbox import Sandbox

def rust(isolated=False):
    return Toolchain.find(Sandbox(SandboxSettings(enabled=isolated)))

try:
    $1
except ToolMissing as error:
    sys.exit(f"setup: {error}")
PYTHON
}

has_rust() { product 'rust().path("rustfmt"), rust().path("clippy-driver")' 2>/dev/null; }
has_coverage_tools() { product 'rust().path("llvm-cov")' 2>/dev/null; }

install_rust() {
    if has rustup; then
        say "installing Rust, Clippy and rustfmt with rustup"
        rustup component add clippy rustfmt && has_rust && return
        rustup toolchain install stable --no-self-update --profile minimal -c clippy -c rustfmt &&
            has_rust && return
    fi
    from_conda_forge "rust>=$OLDEST_RUST" && has_rust && return
    refresh_apt
    if ! has apt-get || at_least "$(apt_version rustc)" $OLDEST_RUST; then
        want "rustc cargo rustfmt rust-clippy" "rust cargo rustfmt clippy"
    elif at_least "$(apt_version rustc-web)" $OLDEST_RUST; then
        want "rustc-web cargo-web rustfmt-web rust-web-clippy" ""
    fi
    install_wanted
}

# Wants the distribution's LLVM that is nearest to Rust's own, if it has one near enough.
want_llvm() {
    local version
    has apt-get || { want "" llvm; return; }
    refresh_apt
    for version in "$1" $(($1 + 1)) $(($1 - 1)) $(($1 - 2)) $(($1 - 3)); do
        [[ -z $(apt_version "llvm-$version") ]] || { want "llvm-$version" ""; return; }
    done
}

install_coverage_tools() {
    local llvm
    llvm=$(product 'print(rust().llvm_major)')
    if has_rights; then
        want_llvm "$llvm"
        install_wanted
        has_coverage_tools && return
    fi
    if has rustup; then
        say "installing LLVM's coverage tools with rustup"
        timeout 300 rustup component add llvm-tools && has_coverage_tools && return
    fi
    from_conda_forge "llvm-tools=$llvm" && has_coverage_tools && return
    has_rights || { want_llvm "$llvm"; install_wanted; }
}

install_toolchain() {
    product 'rust(isolated=True).check_complete()' 2>/dev/null && return
    has_rust || install_rust
    product 'rust()'
    has_coverage_tools || install_coverage_tools
    product 'rust(isolated=True).check_complete()'
}

purpose=${1:-} language=${2:-rust} venv=.venv pins=()
case $purpose in
    demo) requirement=. ;;
    test | cluster) requirement='.[dev,cluster]' ;;
    newest) requirement='.[dev]' venv=.venv-newest ;; # With the newest Dagster that we accept.
    model) requirement='.[dev,cluster,local-model]' ;;
    *) say "usage: scripts/setup.sh demo [LANGUAGE] | test | cluster | newest | model"; exit 2 ;;
esac
[[ $(uname -s) == Linux ]] ||
    fail "this needs Linux. On macOS use a virtual machine or a container, and on Windows WSL 2"

if [[ $requirement == *cluster* ]]; then # The whole suite runs on the oldest Dagster that we accept.
    pins=("dagster==$(grep -oP '"dagster>=\K[\d.]+' pyproject.toml || true)")
fi

install_programs
install_python
[[ $purpose != newest ]] || exit 0
! needs rust || install_toolchain
[[ $purpose == demo ]] || install_actionlint
[[ $purpose != model ]] || install_llama_cpp
