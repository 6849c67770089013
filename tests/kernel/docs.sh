# shellcheck shell=bash source=tests/kernel/lib.sh
# shellcheck disable=SC2154 # the variables of lib.sh

# Every text command that these pages show works as it is written.
test_commands() {
	only_on 6.12
	local line words lines
	mapfile -t lines < <(sed -nE 's/^(sudo )?fntop (.*(--stdio|-F ).*)/\2/p' README.md docs/perf.md | sed 's/ *#.*//'
		sed -nE 's/^As text: .fntop (.*) -d 10 --stdio.$/\1 -d 0.1/p' docs/recipes.md)
	want_within commands "${#lines[@]}" 10 20
	modprobe ext4
	cd "$work" || exit
	for line in "${lines[@]}"; do
		eval "words=($line)"
		run "${words[@]}"
		[ -s "$out" ] || fail "fntop $line printed nothing"
	done
}
