# Functions that install what the other scripts here need. Each does nothing if its work is done.
# shellcheck shell=bash

# A download can fail for a moment.
retry() {
    "$@" || { sleep 5 && "$@"; } || { sleep 30 && "$@"; }
}

# Usage: debian_packages NAME...
debian_packages() {
    local states
    states=$(dpkg-query --show --showformat='${db:Status-Status}\n' "$@" 2>&1 | sort --unique || :)
    if [[ $states == installed ]]; then return; fi
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
    if ((EUID != 0)); then apt=(sudo "${apt[@]}"); fi
    retry "${apt[@]}" update
    retry "${apt[@]}" install --yes --no-install-recommends "$@" >/dev/null
}

# Usage: conda_environment FOLDER [MICROMAMBA'S OPTIONS] PACKAGE...
conda_environment() {
    local folder=$1
    shift
    if [[ -e $folder/complete ]]; then return; fi
    if ! command -v micromamba >/dev/null; then
        echo "micromamba is needed, to install $*: see https://mamba.readthedocs.io" >&2
        return 1
    fi
    create() {
        rm -rf "$folder"
        micromamba create --quiet --yes --prefix "$folder" --channel conda-forge "$@"
    }
    retry create "$@" && touch "$folder/complete"
}
