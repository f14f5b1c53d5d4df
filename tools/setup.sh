# Sourced by the scripts that need packages and a build. They set `root` to the top of the tree.
# shellcheck shell=bash
: "${root:?}"

build=${SBM_BUILD_DIR:-$root/build}

# Debian's python3-* packages serve Debian's interpreter, which need not be the first on PATH.
python=${SBM_PYTHON:-/usr/bin/python3}
export build python

# install_packages GROUP...: the groups are those of packages.txt.
install_packages() {
    local wanted=() missing=() as_root=() group names package
    while read -r group names; do
        if [[ " $* " == *" $group "* ]]; then
            read -r -a wanted <<<"${wanted[*]} $names"
        fi
    done <"$root/tools/packages.txt"

    if ! command -v apt-get >/dev/null; then
        echo "This needs your system's equivalents of these Debian packages: ${wanted[*]}" >&2
        return
    fi
    for package in "${wanted[@]}"; do
        if [[ $(dpkg-query -W -f '${db:Status-Status} ' "$package" 2>&1) != installed* ]]; then
            missing+=("$package")
        fi
    done
    if ((${#missing[@]} == 0)); then
        return
    fi
    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "First run this as root: apt-get update && apt-get install ${missing[*]}" >&2
            return 1
        fi
        as_root=(sudo)
    fi
    echo "Installing ${missing[*]}" >&2
    # One unreachable source fails the update, although the others may have all that is needed.
    "${as_root[@]}" apt-get -qq update || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq install --no-install-recommends "${missing[@]}" >/dev/null
}

# quietly COMMAND...: shows the command's output only if it fails.
quietly() {
    local output
    if ! output=$("$@" 2>&1); then
        printf '%s\n' "$output" >&2
        return 1
    fi
}

# configure DIR [MESON OPTION...]: a second time, it looks for every library afresh. By itself,
# meson keeps those that it found, and the PKG_CONFIG_PATH of the first time.
configure() {
    local again=()
    if [[ -f $1/build.ninja ]]; then
        quietly meson configure --clearcache "$1"
        again=(--reconfigure ${PKG_CONFIG_PATH:+"-Dpkg_config_path=${PKG_CONFIG_PATH//:/,}"})
    fi
    quietly meson setup "${again[@]}" "${@:2}" "$1" "$root"
}
