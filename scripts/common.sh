# shellcheck shell=bash
# What the scripts share: installing Debian packages, building, and running the tests.
# All but the tests' results goes to stderr.

root=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")

say() {
    echo "${0##*/}: $*" >&2
}

# listed NAME...: the packages in these lists.
listed() {
    local name
    for name; do
        sed -E '/^[[:space:]]*(#|$)/d' "$root/scripts/packages/$name.txt"
    done
}

# The highest N for which apt knows clang-N, or nothing. Each release adds AMD processors.
newest_llvm() {
    apt-cache pkgnames clang- 2>/dev/null | sed -nE 's/^clang-([0-9]+)$/\1/p' | sort -n | tail -n 1
}

# The compiler to build with: $CC, or else a GCC that is new enough, or else the clang that build_packages names.
compiler() {
    local name version
    [[ -z ${CC-} ]] || { echo "$CC" && return; }
    for name in cc gcc-16; do
        version=$("$name" -dM -E - </dev/null 2>/dev/null | sed -n 's/^#define __GNUC__ //p') || continue
        ((version < 16)) || { echo "$name" && return; }
    done
    # Where none will do, meson.build says so.
    command -v "clang-$(newest_llvm)" || command -v clang || echo cc
}

build_packages() {
    local llvm
    llvm=$(newest_llvm)
    listed build
    [[ -e /opt/rocm ]] || listed rocm
    printf '%s\n' "clang${llvm:+-$llvm}" "lld${llvm:+-$llvm}"
}

test_packages() {
    build_packages
    listed test
    newest_llvm | sed "s/^/llvm-/"
}

sanitizer_packages() {
    test_packages
    echo "libclang-rt-$(newest_llvm)-dev"
}

# Filters package names, keeping those that nothing installed is or provides.
only_missing() {
    grep -vxFf <(dpkg-query -Wf '${db:Status-Status} ${Package},${Provides}\n' |
        sed -nE 's/ \([^)]*\)//g; s/^installed //p' | tr -s ', ' '\n') || true
}

apt_get() {
    local sudo=()
    ((EUID == 0)) || sudo=(sudo)
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120 "$@" </dev/null >&2
}

# install_missing COMMAND...: installs whichever of the packages that COMMAND prints are missing.
install_missing() {
    local missing
    if ! command -v apt-get >/dev/null; then
        say "no apt here, so nothing is installed; scripts/packages/ names what is needed"
        return
    fi
    mapfile -t missing < <("$@" | only_missing)
    ((${#missing[@]})) || return 0
    say "missing: ${missing[*]}"
    apt_get update || say "could not update apt's lists"
    # Asked again, because the fresh lists may offer a newer clang.
    mapfile -t missing < <("$@" | only_missing)
    say "installing ${missing[*]}"
    if apt_get install -y --no-install-recommends "${missing[@]}"; then
        installed_something=true
    else
        say "could not install them; trying with what is here"
    fi
}

# conda PACKAGE...: prints the folder that holds these packages of conda-forge's, installing them once.
conda() {
    local prefix
    prefix=$root/build-conda/$(tr -c '[:alnum:].\n' - <<<"$*")
    [[ -e $prefix/conda-meta ]] || micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "$@" >&2 ||
        return
    echo "$prefix"
}

# configure FOLDER [OPTION...]: sets up a build folder, or brings it up to date with the tree and with what has
# just been installed. A folder is tied to its compiler, so one that is refused starts afresh with its options.
configure() {
    if [[ ! -e $1/build.ninja ]]; then
        CC=$(compiler) meson setup "${@:2}" "$1" "$root" >&2
    elif ! reconfigure "$@"; then
        grep -q 'The compiler is too old' "$1/meson-logs/meson-log.txt" || return
        say "setting up $1 afresh, with $(compiler)"
        CC=$(compiler) meson setup --wipe "${@:2}" "$1" "$root" >&2
    fi
}

reconfigure() {
    if [[ -v installed_something || $# -gt 1 ]]; then
        meson setup --reconfigure "${@:2}" "$1" "$root" >&2
    else
        build "$1" build.ninja
    fi
}

# configure_sanitized FOLDER SANITIZERS [OPTION...]: clang's, for code that needs no GPU.
configure_sanitized() {
    CC=clang-$(newest_llvm) configure "$1" -Db_sanitize="$2" -Db_lundef=false -Doptimization=1 \
        -Damd_kernels=disabled -Dcuda=disabled -Dthunk=disabled "${@:3}"
}

# build FOLDER [TARGET...]
build() {
    ninja -C "$@" >&2
}

# run_suite FOLDER [ARGUMENT...]: builds, runs `meson test` with the arguments, and closes with the count.
run_suite() {
    local log=$1/meson-logs/testlog.json status=0
    build "$1" || return
    rm -f "$log"
    meson test --print-errorlogs -C "$@" || status=$?
    python3 "$root/scripts/count_tests.py" "$log" && return "$status"
}
