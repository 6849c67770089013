# shellcheck shell=bash
# Installing Debian packages, for bootstrap and the guests' set-up.

as_root() {
	if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

apt_install() {
	as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# need_packages NAME...: on Debian install those that are missing; elsewhere only list them.
need_packages() {
	local name missing=()
	if ! grep -qx 'ID=debian' /etc/os-release; then
		echo "This is not Debian, so nothing is installed. Needed, by their Debian names: $*" >&2
		return
	fi
	for name; do
		[[ $(dpkg-query -Wf '${db:Status-Status}' "$name" 2>/dev/null) == installed* ]] || missing+=("$name")
	done
	((${#missing[@]})) || return 0
	echo "Installing ${missing[*]}" >&2
	as_root apt-get update -qq
	apt_install "${missing[@]}"
}
