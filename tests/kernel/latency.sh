# shellcheck shell=bash source=tests/kernel/lib.sh
# shellcheck disable=SC2016,SC2034,SC2154 # scripts for sh -c; the variables of lib.sh
# fntop latency: counts, durations, targets and the choice of functions.

test_count_under_load() {
	run latency -a -n -T "$call" -- sh -c 'taskset 1 truth calls 100000 & taskset 2 truth calls 100000; wait'
	want count "$(statistic count)" 200000
	want 'sum of rows' "$(rows | awk -v RS=' ' -F: '{ sum += $2 } END { print sum }')" 200000
	want_text "$err" 'exact: 0 lost, 0 unmatched, 0 in flight; fentry, adds about .*, floor '
}

# Four threads to a CPU are preempted inside the hooks, on a kernel that allows that.
test_count_under_preemption() {
	run latency -T "$call" -- truth threads 8 20000
	want count "$(statistic count)" 160000
	run latency -e sys_enter,sys_exit --where 'syscall == getsid' -- truth threads 8 10000
	want 'count of a pair' "$(statistic count)" 80000
}

test_skipped_hooks_are_replaced() {
	only_on new
	cp "$(command -v truth)" "$work/later"
	run latency -a -T "$call" --by comm -- sh -c 'truth threads 8 50000
		while grep -q "^$1 (.* D" $2/enabled_functions; do truth threads 8 1000; done
		$0 threads 8 20000' "$work/later" "$call" "$tracefs"
	want 'count after the change' "$(part later)" 160000
	want_text "$err" 'INCOMPLETE: .* lost.*kprobe.session'
	want_text "$err" 'changed to lossless ones'
}

test_rows() {
	run latency -a -T "$sleep" -- truth sleeps 2 140
	want 'doubling rows' "$(rows)" 128-256ms:2
	run latency -a -T "$sleep" --bucket-range 100ms --max-latency 500000 -- truth sleeps 2 201
	want 'linear rows' "$(rows)" 200-300ms:2
}

test_recursion() {
	run latency -T vfs_getattr_nosec -- truth stats 100 "$twice"
	want count "$(statistic count)" 300
}

test_nested_functions() {
	run latency -T ksys_read -T vfs_read -T 'vfs_rea[d]' --by function -n -- calls read 1000
	want counts "$(statistic count) $(part ksys_read) $(part vfs_read)" '2000 1000 1000'
	want 'the larger total' "$(awk '$1 == 1000 && NF == 6 { print $6; exit }' "$out")" ksys_read
}

# Under emulation, RCU's own thread would wait behind all of these for long enough to complain.
test_ten_thousand_sleepers() {
	chrt --fifo --pid 1 "$(pgrep -x 'rcu_(preempt|sched)')"
	run latency -a -T schedule -T "$sleep" --by function -- truth sleepers 10000 500
	want sleeps "$(part "$sleep")" 10000
	want_within schedules "$(part schedule)" 20000 200000
	want 'exact watches' "$(grep -c 'exact: 0 lost' "$err")" 2
}

test_migration_and_minimum() {
	run latency -a -T "$sleep" -- truth migrate 2 400
	want count "$(statistic count)" 2
	want_within 'min us' "$(statistic min)" 400000 900000
}

test_long_call() {
	only_on new
	run latency -a -n -T "$sleep" -- truth sleeps 1 6000
	for figure in total avg max min; do want_within "$figure ns" "$(statistic $figure)" 6000000000 6500000000; done
}

# Of three sleeps one began too early, one ends, and one is still going.
test_calls_are_accounted_for() {
	truth sleeps 1 60000 &
	run latency -a -T "$sleep" -- sh -c 'truth sleeps 1 60000 & truth sleeps 1 500; kill $0' $!
	want 'count, in flight, lost' "$(statistic count) $(health flight) $(health lost)" '1 1 0'
	want_within 'max us' "$(statistic max)" 500000 2000000
}

# A task that is killed never returns from get_signal.
test_dead_tasks_are_not_in_flight() {
	run latency -T get_signal -- sh -c 'for i in 1 2 3; do sh -c "kill -TERM \$\$"; done 2>/dev/null'
	want 'unmatched, in flight' "$(health unmatched) $(health flight)" '3 0'
}

test_own_threads_are_left_out() {
	run latency -a -e syscall --by comm -- truth sleeps 1 500
	want_within 'calls of the command' "$(part truth)" 2 50
	want 'threads of fntop' "$(grep -cE 'fntop-|pool' "$out")" 0
}

test_pair() {
	run latency -e signal_generate,signal:signal_deliver -- truth signals 5000
	want count "$(statistic count)" 5000
	run latency -e sys_enter_getsid,syscalls:sys_exit_getsid -- truth threads 2 500
	want 'count of a system call' "$(statistic count)" 1000
}

# A child's first event is the end of its parent's fork, and its last begins an exit that never ends.
test_pair_never_spans_two_tasks() {
	run latency -e sys_enter,sys_exit --where 'syscall == exit_group' -- sh -c 'for i in $(seq 30); do truth calls 1; done'
	want result "$(<"$out")" 'No data found'
	want 'unmatched, in flight' "$(health unmatched) $(health flight)" '32 0'
}

# Each idle task's time lies between its own events, so two idle CPUs make two seconds a second.
test_idle_tasks_are_apart() {
	run latency -a -e power:cpu_idle,power:cpu_idle --where 'pid == 0' -- \
		sh -c 'truth cpus 1 1; sleep 2; truth cpus 1 1'
	want_within 'total us' "$(statistic total)" 3800000 60000000
}

test_threads_and_children() {
	run latency -T "$call" -- sh -c 'truth threads 4 250; truth children 4 250'
	want count "$(statistic count)" 2000
	run latency -T "$call" --no-inherit -- sh -c 'truth calls 77; exec truth threads 4 250'
	want 'count without children' "$(statistic count)" 1000
}

start_held() { # FILE THREADS CALLS
	truth held "$2" "$3" >"$work/$1" &
	await test -s "$work/$1"
}

release() { echo 'kill -USR1 "$@"; for pid; do while grep -qs "Threads:.[2-9]" /proc/$pid/status; do sleep 0.1; done; done'; }

test_process_and_thread() {
	start_held target 4 250
	start_held other 2 77
	local target other threads
	target=$(<"$work/target") other=$(<"$work/other")
	threads=("/proc/$other/task/"*)
	[ "${threads[1]##*/}" != "$other" ] || threads[1]=${threads[0]}
	run latency -p "$target" --tid "${threads[1]##*/}" -T "$call" -- sh -c "$(release)" - "$target" "$other"
	want count "$(statistic count)" 1077
}

test_cpu_comm_and_cgroup() {
	mkdir -p "$cgroup/inner/deeper"
	cp "$(command -v truth)" "$work/chosen-and-very-long"
	run latency -C 1 --comm chosen-and-very-long --cgroup /tests/inner -T "$call" -- sh -c \
		'$1 cpus 1 2; echo 0 >$0/cgroup.procs; truth cpus 10 20; $1 cpus 300 700' \
		"$cgroup/inner/deeper" "$work/chosen-and-very-long"
	want count "$(statistic count)" 700
}

test_pid_namespace() {
	unshare -pf --mount-proc bash -c 'truth held 4 250 >$0/pid & until [ -s $0/pid ]; do sleep 0.1; done
		fntop latency -p $! -T $1 --by pid -- sh -c "truth calls 5; $2" - $!' \
		"$work" "$call" "$(release)" >"$out" 2>"$err"
	want 'count under the local pid' "$(part "$(<"$work/pid")")" 1000
	want count "$(statistic count)" 1000
	wrapper=(unshare -pf --mount-proc)
	run latency -T "$call" -- truth children 2 500
	want 'count of a command' "$(statistic count)" 1000
}

# finish_task_switch exists only as a clone, and runs at least once after each sleep.
test_clone() {
	for engine in auto bpf; do
		run latency --engine $engine -T finish_task_switch -- truth sleeps 20 1
		want_within "count with $engine" "$(statistic count)" 20 100
		want_text "$err" 'covers finish_task_switch\.isra\.0$'
	done
}

# Each of the two files is served by another function of this name.
test_namesakes() {
	for engine in auto bpf; do
		run latency --engine $engine -T m_start -- head -qc1 /proc/self/{mounts,maps}
		want "count with $engine" "$(statistic count)" 2
	done
}

test_module_function() {
	run latency -T 'ovl_getatt?:mod:overlay' -- truth stats 500 "$once"
	want count "$(statistic count)" 500
	mount --bind /dev/null /sys/kernel/btf/overlay
	attempt latency -b -T ovl_getattr -- truth stats 500 "$once"
	umount /sys/kernel/btf/overlay
	want 'count without the BTF of the module' "$(statistic count)" 500
}

test_large_set() {
	run latency -T '__x64_sys_*' --by function -- truth calls 500
	want count "$(part "$call")" 500
	run latency -T__x64_sys_get{cpu,cwd,groups,itimer,pgid,priority,random,rusage,resuid,resgid,xattr,sid} --by function -- truth calls 500
	want 'count among many watches, and lines of health' "$(part "$call") $(grep -c exact: "$err")" '500 11'
	want_text "$err" 'exact: 2 more'
}

test_unsafe_functions() {
	refused 1 'BPF cannot hook _raw_spin_lock: .*deadlock' latency -b -T _raw_spin_lock -d 0.1
	run latency -b -T '__x64_sys_[eg][xe][it][ts][_i][gd]*' -- truth calls 9
	want 'count beside a skipped function' "$(statistic count)" 9
	want_text "$err" 'not hooked: __x64_sys_exit_group: it never returns'
}

test_two_at_once() {
	run latency -a -T "$call" -- sh -c '"$@" >$0' "$work/inner" fntop latency -a -T "$call" -- truth calls 1000
	want 'outer count' "$(statistic count)" 1000
	want 'inner count' "$(out=$work/inner statistic count)" 1000
}

test_intervals() {
	only_on new
	run latency -T "$call" --interval 300ms -- sh -c 'truth calls 100; sleep 1; truth calls 11; sleep 0.7'
	want counts "$(awk '$1 == "count:" { print $2 }' "$out" | xargs)" '100 11 111'
}

test_nothing_is_left() {
	local signal
	kernel_state >"$work/before"
	for signal in TERM KILL; do
		fntop latency -a -T "$call" -e sys_enter,sys_exit -- sh -c 'touch $0; sleep 60' "$work/$signal" >"$out" 2>"$err" &
		await test -e "$work/$signal"
		kill -$signal $!
		wait $!
		await state_is "$work/before"
	done
}

test_suspend() {
	only_on new
	fntop latency -a -T "$call" -- sh -c 'truth calls 10; touch $0; exec sleep 60' "$work/ready" >"$out" 2>"$err" &
	await test -e "$work/ready"
	kill -TSTP $!
	await grep -q stopped /proc/$!/status
	want 'hooks while suspended' "$(grep -c "$call" "$tracefs/enabled_functions")" 0
	truth calls 100
	kill -CONT $!
	await grep -q "^$call (.*D" "$tracefs/enabled_functions"
	sleep 1
	truth calls 1000
	kill -INT $!
	wait $!
	want count "$(statistic count)" 1010
}

test_bad_input() {
	only_on new
	refused 1 "no traceable function matches 'vfs_raed'.*Did you mean vfs_read" latency -T vfs_raed -d 1
	refused 1 'without a hook \(notrace\)' latency -T ktime_get_mono_fast_ns -d 1
	refused 1 'another of its names: __.*_sys_getuid' latency -T __x64_sys_getuid -d 1
	refused 1 "no tracepoint 'sched_swich'.*sched_switch" latency -e sched_swich,sched_wakeup -d 1
	refused 1 "no field 'pdi'; it has .*pid" latency -e sched_wakeup.pdi,sched_switch.next_pid -d 1
	refused 1 'no process 4000000' latency -p 4000000 -T vfs_read -d 1
	refused 1 'no CPU 9' latency -C 9 -T vfs_read -d 1
	refused 1 'not a cgroup' latency --cgroup /etc -T vfs_read -d 1
	refused 1 'cannot run no-such-program' latency -T vfs_read -- no-such-program
}

test_rights() {
	local nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups)
	install -m 755 "$(command -v fntop)" "$(command -v truth)" "$work"
	PATH=$work:/usr/bin
	wrapper=("${nobody[@]}")
	refused 1 'needs root, or at least CAP_BPF and CAP_PERFMON' latency -a -T "$call" -d 1
	refused 1 'neither BPF nor ftrace' doctor
	wrapper=("${nobody[@]}" '--inh-caps=+bpf,+perfmon' '--ambient-caps=+bpf,+perfmon')
	run latency -T "$call" -- truth calls 1000
	want 'count with two capabilities' "$(statistic count)" 1000
	refused 1 'CAP_SYS_ADMIN' profile -G "$call" -- truth calls 1
	run doctor
	want_text "$out" '^tracefs +NO: .*CAP_SYS_ADMIN'
	want_text "$out" '^whole graph: none'
	refused 1 'CAP_SYSLOG' latency -T "$call" --by caller -- truth calls 1
}

test_command_runs_as_the_invoking_user() {
	only_on new
	SUDO_UID=65534 SUDO_GID=65534 run latency -T "$call" -- id -u
	want user "$(head -n 1 "$out")" 65534
	SUDO_UID=65534 SUDO_GID=65534 run latency -T "$call" --as-root -- id -u
	want 'user with --as-root' "$(head -n 1 "$out")" 0
}

test_without_btf_or_tracefs() {
	wrapper=(unshare -m sh -c 'mount -t tmpfs none /sys/kernel/btf; umount /sys/kernel/tracing; exec "$@"' -)
	refused 1 'CONFIG_DEBUG_INFO_BTF' latency -b -T "$call" -d 1
	run latency -T "$call" -- truth calls 1000
	want count "$(statistic count)" 1000
}

test_list() {
	run -F sleep
	want_text "$out" "^$sleep\$"
}
