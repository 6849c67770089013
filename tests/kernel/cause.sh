# shellcheck shell=bash source=tests/kernel/lib.sh
# shellcheck disable=SC2016,SC2154 # scripts for sh -c; the variables of lib.sh
# From a histogram to the cause: breakdowns, filters, kept calls, waits, matched pairs, user space.

# waited STATE: its microseconds in the split of --off-cpu.
waited() { awk -F: -v state="$1" '$1 ~ "^ *" state "$" { print $2 + 0 }' OFMT=%.0f "$out"; }
kept() { grep -cE "^ *[0-9.]+[num]?s  at .*$1" "$out"; }

two_readers() { # FLAG...
	cp "$(command -v truth)" "$work/small"
	cp "$(command -v truth)" "$work/large"
	run latency -T vfs_read "$@" -- sh -c '$0/small reads 300 1 & $0/large reads 70 100000; wait' "$work"
}

test_by_comm_and_size() {
	two_readers --by comm --where 'comm != sh'
	want counts "$(statistic count) $(part small) $(part large)" '370 300 70'
	two_readers --by count --where 'comm != sh'
	want 'counts by size' "$(part 1) $(part 65536..131071)" '300 70'
}

test_where() {
	only_on new
	two_readers --by cpu --where 'count == 64K..128K' --where 'retval > 0' --where 'caller == ksys_read'
	want count "$(statistic count)" 70
	two_readers --where 'count < 2' --where 'cgroup == /tests'
	want 'count of small ones' "$(statistic count)" 300
	refused 1 "no key 'cuont'; it has .*count" latency -T vfs_read --by cuont -d 1
}

test_by_caller_errno_and_cgroup() {
	run latency -T vfs_read --by caller -- calls read 100
	want 'count from ksys_read' "$(part ksys_read)" 100
	run latency -T do_sys_openat2 --by errno --where 'dfd == -100' -- calls missing 40
	want counts "$(part ENOENT) $(part success)" '40 1'
	run latency -T "$call" --by cgroup -- truth calls 9
	want 'count in the cgroup' "$(part /tests)" 9
}

test_full_breakdown_has_other() {
	only_on new
	run latency -T "$call" --by tid -- truth threads 450 2
	want count "$(statistic count)" 900
	want 'sum of rows' "$(awk '/^#/ { table = /Count/ } table { sum += $1 } END { print sum }' "$out")" 900
	want_within other "$(part '(other)')" 100 120
}

test_name_stays_text() {
	only_on new
	run latency -T "$call" --by comm --slow 0 -- truth named 3
	want 'control bytes' "$(grep -ac $'[\e\a]' "$out")" 0
	want count "$(part '=1+1\\x1b[2J\\x1b]0;x\\x07')" 3
}

test_slow_calls() {
	run latency -T do_nanosleep --slow 150ms -- sh -c 'truth sleeps 200 0; truth sleeps 2 200'
	want 'count, kept' "$(statistic count) $(kept 'truth-[0-9]+ .* do_nanosleep\(t=0x.*, mode=1 \[HRTIMER_MODE_REL\]\) = 0')" '202 2'
	want_text "$out" '^ +hrtimer_nanosleep$'
}

test_failed_calls() {
	only_on new
	run latency -T do_sys_openat2 --errors -- calls missing 5
	want 'kept, failed' "$(kept .) $(kept 'dfd=-100.* = -2 \[ENOENT\]')" '5 5'
}

test_waits_of_a_sleep() {
	local total sum=0 state
	run latency -T "$sleep" --off-cpu -- truth sleeps 5 100
	total=$(statistic total)
	for state in 'on CPU' sleeping 'I/O wait' 'waiting for a CPU' interrupts; do sum=$((sum + $(waited "$state"))); done
	want_within 'sum of the split' "$sum" $((total - 5)) "$total"
	want_within 'us asleep' "$(waited sleeping)" 490000 "$total"
	want_text "$out" '^ +do_nanosleep$'
}

test_waits_beside_a_hog() {
	taskset 1 sh -c 'while :; do :; done' &
	run latency -T read_zero --off-cpu -- taskset 1 truth reads 10 50000000
	want_within 'percent waiting for a CPU' $((100 * $(waited 'waiting for a CPU') / $(statistic total))) 20 80
	want_within 'us in interrupts' "$(waited interrupts)" 1 "$(waited 'on CPU')"
}

test_block_requests() {
	modprobe null_blk nr_devices=1 irqmode=2 completion_nsec=100000
	run latency -e block -- truth direct 1000 /dev/nullb0
	want count "$(statistic count)" 1000
	want_within 'min us' "$(statistic min)" 100 100000
	run latency -T vfs_read --off-cpu -- truth direct 100 /dev/nullb0
	want_within 'us of I/O wait' "$(waited 'I/O wait')" 1 "$(statistic total)"
}

test_runqueue() {
	run latency -e runqueue -- truth sleeps 100 2
	want_within 'waits of the woken task' "$(statistic count)" 100 130
	run latency -a -e sched_wakeup.pid,sched_switch.next_pid --by begin.comm -- truth sleeps 100 2
	want_within 'the same by field' "$(part truth)" 100 130
}

test_presets() {
	only_on new
	run latency -e syscall -- truth calls 700
	want 'count of getsid' "$(part getsid)" 700
	run latency -a -e irq -e softirq -e workqueue -e lock -- \
		sh -c 'echo >/dev/ttyS0; touch /out/file; truth threads 50 100; sleep 1'
	want_within 'watches with samples' "$(grep -c count: "$out")" 3 4
}

test_compat_syscalls() {
	run latency -e syscall -- sh -c 'truth calls 7; truth compat 30'
	want counts "$(part getsid) $(part compat:147) $(part sched_get_priority_min)" '7 30 '
}

test_user_functions() {
	run latency -T libc:malloc -T "$(command -v user):desc*" --by function -- user 1000
	want counts "$(part malloc) $(part descend)" '1000 3000'
}

# The process runs a file that only its own mount namespace has.
test_user_function_in_a_container() {
	only_on new
	unshare -m sh -c 'mount -t tmpfs none /mnt; cp $(command -v truth) /mnt/server; exec /mnt/server held 4 10' >"$work/pid" &
	await test -s "$work/pid"
	run latency -p $! -T server:syscall -- sh -c 'kill -USR1 $0; sleep 2' $!
	want count "$(statistic count)" 40
}

test_harmful_probes_are_refused() {
	only_on new
	refused 2 'name a target, or add -a' latency -T libc:malloc -d 1
	refused 1 'Go program' latency -a -T promtool:main.main --unsafe -d 1
	refused 1 'C\+\+ or Rust.*--unsafe' latency -a -T 'libstdc++:_Znwm' -d 1
	refused 1 'setjmp: a return probe would break it' latency -a -T libc:_setjmp -d 1
	refused 1 'strlen.*IFUNC' latency -a -T libc:strlen -d 1
}
