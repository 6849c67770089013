# shellcheck shell=bash source=tests/kernel/lib.sh
# shellcheck disable=SC2034,SC2154 # the variables of lib.sh
# What is missing is named, with its remedy. Three tests need guests of their own:
#
#   tests/vm/guest -a lockdown=confidentiality 'KERNEL=locked tests/kernel/run doctor/'
#   tests/vm/guest -k bare 'KERNEL=bare tests/kernel/run doctor/'
#   tests/vm/guest -k sparse 'KERNEL=sparse tests/kernel/run doctor/'

test_all_is_well() {
	only_on 6.1 6.12 new
	run doctor
	want 'checks that fail' "$(grep -c ' NO: ' "$out")" 0
}

test_hidden_addresses_and_slow_clock() {
	only_on new
	clock=/sys/devices/system/clocksource/clocksource0/current_clocksource
	trap 'echo tsc >$clock; sysctl -q kernel.kptr_restrict=0' EXIT
	echo acpi_pm >$clock
	sysctl -q kernel.kptr_restrict=2
	run doctor
	want_text "$out" '^addresses +NO: .*kptr_restrict'
	want_text "$out" '^clock +NO: acpi_pm'
	run latency -a -T "$call" -- truth calls 10
	want 'count without addresses' "$(statistic count)" 10
}

test_user_namespace() {
	only_on new
	wrapper=(unshare --user --map-root-user)
	attempt doctor
	want_text "$out" '^BPF +NO: .*leave any user namespace'
}

test_lockdown() {
	only_on locked
	refused 1 'neither BPF nor ftrace' doctor
	want_text "$out" '^BPF +NO: .*lockdown'
	refused 1 lockdown latency -a -T vfs_read -d 1
	refused 1 lockdown latency -a -e block -d 1
	refused 1 lockdown profile -a -G vfs_read -d 1
}

test_sparse_kernel() {
	only_on sparse
	refused 1 'neither BPF nor ftrace' doctor
	want_text "$out" '^functions +NO: .*CONFIG_DYNAMIC_FTRACE'
	want_text "$out" '^BPF +NO: it needs BTF'
	run latency -e signal_generate,signal_deliver -- truth signals 200
	want 'count of a pair' "$(statistic count)" 200
}

test_bare_kernel() {
	only_on bare
	refused 1 'neither BPF nor ftrace' doctor
	for option in FTRACE DEBUG_INFO_BTF KPROBE_EVENTS UPROBE_EVENTS; do want_text "$out" " NO: .*CONFIG_$option"; done
	refused 1 CONFIG_ latency -a -T vfs_read -d 1
}
