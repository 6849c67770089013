# shellcheck shell=bash
# The folder that holds the guests' kernels and peers, and apt for suites newer than the machine's.
vm=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
cache=${FNTOP_VM_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/fntop-vm}
# shellcheck source=tests/vm/packages.sh
. "$vm/packages.sh"

# sources SUITE...: lines for sources.list, from the archive that this machine uses.
sources() {
	local archive
	for _ in 1 2; do
		# shellcheck disable=SC2016 # apt expands it
		archive=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p)
		[ -n "$archive" ] && break
		as_root apt-get update -qq >&2
	done
	printf "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $archive %s main\n" "$@"
}

# Sets `apt` to options for a state of its own, so that the machine's packages stay as they are.
private_apt() {
	mkdir -p "$cache"/apt/{lists/partial,archives/partial,empty}
	sources bookworm trixie trixie-backports >"$cache/apt/sources.list"
	apt=(-o "Dir::Etc::SourceList=$cache/apt/sources.list" -o "Dir::Etc::SourceParts=$cache/apt/empty"
		-o "Dir::State::Lists=$cache/apt/lists" -o Dir::State::status=/dev/null
		-o "Dir::Cache=$cache/apt" -o "APT::Sandbox::User=$(id -un)")
	apt-get "${apt[@]}" update -qq
}
