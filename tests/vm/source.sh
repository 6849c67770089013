# shellcheck shell=bash
# Unpacks Debian's newest kernel source as $cache/source, for the scripts that build from it.
# shellcheck source=tests/vm/cache.sh
. "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/cache.sh"

need_packages bc bison flex clang-16 llvm-16 dwarves libdw-dev libelf-dev libssl-dev libtraceevent-dev libzstd-dev
mkdir -p "$cache/source" "$cache/bin"
cd "$cache" || exit
if [ ! -f source/Makefile ]; then
	private_apt
	package=$(apt-cache "${apt[@]}" show linux-source/trixie-backports | sed -n 's/^Depends: \([^ ,]*\).*/\1/p')
	apt-get "${apt[@]}" download -qq "$package"
	dpkg-deb --fsys-tarfile "$package"_*.deb | tar -xO "./usr/src/$package.tar.xz" | tar -xJ --strip-components=1 -C source
	rm "$package"_*.deb
fi
