# shellcheck shell=bash disable=SC2154,SC2086,SC2015,SC2016,SC2034 # lib.sh has the variables
# The ftrace engine. Hooking every function is slow under emulation, so most tests pass -T.

# profiled FUNCTION COLUMN: a figure of the profile in $out, by the column's number.
profiled() { awk -v name="$1" -v column="$2" '!/^#/ && $NF == name { printf "%.0f", $column }' "$out"; }
ftrace_profile() { run profile --engine ftrace "$@"; }
unchanged() { kernel_state | diff "$work/before" -; }

test_every_open_is_counted() {
	only_on 6.1 new
	run profile -G do_sys_openat2 -- calls open 20000
	want_within opens "$(profiled do_sys_openat2 4)" 20001 20010 # the start of the program opens too
	want 'calls of vfs_open' "$(profiled vfs_open 4)" "$(profiled do_sys_openat2 4)"
	want_text "$err" 'exact: 0 lost, 0 unmatched'
}

test_small_buffer() {
	local start=${EPOCHREALTIME/./}
	only_on 6.1 6.12
	ftrace_profile -m 8K -T $call -T __task_pid_nr_ns -T pid_vnr -G $call -- \
		sh -c 'kill -STOP $PPID; truth calls 20000; kill -CONT $PPID; truth calls 10'
	want_text "$err" 'INCOMPLETE: [0-9.]+k lost'
	want_within count "$(profiled $call 4)" 10 1000
	want_within 'longest us' "$(profiled $call 3)" 0 $((${EPOCHREALTIME/./} - start))
}

test_sleep_and_migration() {
	only_on 6.12
	ftrace_profile -T $sleep -T schedule -G $sleep --fields min,count -- truth migrate 3 200
	want count "$(profiled $sleep 2)" 3
	want_within 'min us' "$(profiled schedule 1)" 190000 600000
	ftrace_profile -T $sleep -G $sleep --graph-opts nosleep-time -- truth migrate 3 200
	want_within 'max us on a CPU' "$(profiled $sleep 3)" 1 100000
}

test_trace_text() {
	only_on 6.12
	run trace --engine ftrace -G $sleep -T do_nanosleep -T schedule -T hrtimer_active \
		--graph-opts thresh=20ms,tail,depth=2 -- sh -c 'truth sleeps 1 50; truth sleeps 1 0'
	want lines "$(sed -n 's/.*|  //p' "$out" | tail -n +2 | paste -sd'|')" \
		"$sleep() {|  do_nanosleep();|} /* $sleep */"
	run trace -t function -T $call --func-opts call-graph,irq-info -- truth named 2
	want calls "$(grep -cE "\\\\x1b.* \[00[01]\] [.a-zA-Z0-9]{5} .*: $call <-" "$out")" 2
	want_text "$out" '^ => do_syscall_64'
}

test_closed_pipe() {
	only_on 6.1
	kernel_state >"$work/before"
	timeout 60 fntop trace --engine ftrace -G $call -T $call -- truth calls 1000000000 2>"$err" | head -n 9 >"$out"
	want 'exit status' "${PIPESTATUS[0]}" 0
	unchanged || fail 'tracefs has changed'
}

test_targets() {
	local engine=(--engine ftrace -T "$call")
	only_on new
	wrapper=(unshare -pf --mount-proc --kill-child)
	run latency "${engine[@]}" -- truth children 3 100
	want 'children, in a namespace' "$(statistic count)" 300
	wrapper=()
	run latency "${engine[@]}" --no-inherit -- sh -c 'truth calls 7; exec truth threads 2 100'
	want 'threads but no children' "$(statistic count)" 200
	run latency "${engine[@]}" -C 1 -- truth cpus 300 700
	want 'one CPU' "$(statistic count)" 700
	cp "$(command -v truth)" "$work/other"
	run latency "${engine[@]}" --comm other -- sh -c 'truth calls 7; "$0" calls 20' "$work/other"
	want 'one name' "$(statistic count)" 20
	mkdir $cgroup/inner
	run latency "${engine[@]}" --cgroup $cgroup/inner -- \
		sh -c 'truth calls 7; echo $$ >"$0"; truth children 2 15' $cgroup/inner/cgroup.procs
	want 'one cgroup' "$(statistic count)" 30
}

test_pairs() {
	only_on 6.12
	run latency --engine ftrace -e signal_generate,signal_deliver -- truth signals 2000
	want 'by thread' "$(statistic count)" 2000
	run latency --engine ftrace -e runqueue -- truth sleeps 20 2
	want_within 'waits for a CPU' "$(statistic count)" 20 200
}

test_pairs_by_field() {
	only_on 6.12
	modprobe null_blk nr_devices=1 irqmode=2 completion_nsec=100000
	run latency --engine ftrace -e block -- truth direct 300 /dev/nullb0
	want requests "$(statistic count)" 300
	want_within 'min us' "$(statistic min)" 100 100000
	run latency --engine ftrace -e lock -- sh -c 'for _ in 1 2 3 4; do truth syncs 60 "$0" & done; wait' "$work/file"
	want_within 'waits for a lock' "$(statistic count)" 1 100000
}

# What perf's own test asks of perf ftrace.
test_like_perf() {
	local name
	run -F
	name=$(grep -m 1 'sys_clock_nanosleep$' "$out") || fail 'no such name is listed'
	run latency -T "$name" sleep 0.1
	want_text "$out" '\| +1 \| #{46} '
	run trace --graph-opts depth=5 sleep 0.1
	want_text "$out" "$name\(\)"
	run profile --graph-opts depth=5 sleep 0.1
	want count "$(profiled "$name" 4)" 1
	want_within 'total us' "$(profiled "$name" 1)" 100000 200000
}

test_stale_settings() {
	only_on 6.1 6.12
	echo 1 >$tracefs/max_graph_depth
	echo 5000000 >$tracefs/tracing_thresh
	echo vfs_read >$tracefs/set_graph_function
	echo 0 >$tracefs/options/sleep-time 2>/dev/null
	kernel_state >"$work/before"
	ftrace_profile -T schedule -G $sleep -- truth sleeps 3 20
	want count "$(profiled schedule 4)" 3
	want_within 'total us' "$(profiled schedule 1)" 55000 1000000
	unchanged || fail 'tracefs has changed'
	echo 1 >$tracefs/options/sleep-time
}

test_foreign_tracer() {
	echo vfs_write >$tracefs/set_ftrace_filter
	echo 1 >$tracefs/max_graph_depth
	echo function_graph >$tracefs/current_tracer
	kernel_state >"$work/before"
	refused 1 'max_graph_depth|runs the tracer' profile --engine ftrace -T $call -- truth calls 1
	unchanged || fail 'tracefs has changed'
	[ "$KERNEL" != 6.1 ] || return 0
	echo 0 >$tracefs/max_graph_depth
	ftrace_profile -T $call -- sh -c 'truth calls 5; echo 99 >"$0"' $tracefs/tracing_thresh
	want count "$(profiled $call 4)" 5
	want_text "$err" 'INCOMPLETE'
}

test_two_profiles() {
	local inner=(fntop profile --engine ftrace -T "$sleep" -G "$sleep" -- sh -c 'truth calls 50; truth sleeps 5 1')
	ftrace_profile -a -T $call -G $call -- sh -c '"$@" >"$0" 2>&1; truth calls 7' "$work/inner" "${inner[@]}"
	if [ "$KERNEL" = 6.1 ]; then
		want outer "$(profiled $call 4)" 7
		want_text "$work/inner" 'one user of function_graph.*fntop \(pid [0-9]+\)'
	else
		want outer "$(profiled $call 4)" 57
		want inner "$(out=$work/inner profiled $sleep 4)" 5
	fi
}

start_profile() {
	rm -f "$work/ready"
	fntop profile --engine ftrace -a -T $call -G $call -- sh -c 'touch "$0"; exec sleep 99' "$work/ready" >"$out" 2>"$err" &
	await test -e "$work/ready"
}

test_killed() {
	local guardian
	only_on 6.1 new
	kernel_state >"$work/before"
	start_profile
	kill -KILL $!
	await unchanged >/dev/null
	# With its guardian killed too, the next run clears up.
	start_profile
	guardian=$(pgrep -P $! -x ftrace-guardian) || fail 'there is no guardian'
	kill -KILL "$guardian" $!
	wait $!
	! unchanged >/dev/null || fail 'nothing was left to clear up'
	ftrace_profile -T $call -- true
	unchanged || fail 'tracefs has changed'
	[ ! -e /run/fntop ] || fail "$(ls /run/fntop) is left"
}

test_records_of_an_offline_cpu() {
	online=/sys/devices/system/cpu/cpu1/online
	only_on 6.1
	trap 'echo 1 >$online' EXIT
	start_profile
	kill -STOP $!
	taskset 2 truth calls 100
	echo 0 >$online
	kill -KILL $!
	await eval '! pgrep -f ^fntop-guardian'
	want 'buffers with records' "$(grep -l '^entries: [1-9]' $tracefs/per_cpu/*/stats)" ''
}

test_suspended() {
	only_on new
	set -m
	kernel_state >"$work/before"
	start_profile
	truth calls 10
	kill -TSTP $!
	await grep -q 'State:.T' /proc/$!/status
	unchanged || fail 'it traces while it is stopped'
	truth calls 200
	kill -CONT $!
	await eval 'grep -qx 1 $tracefs/{,instances/*/}options/disable_on_free -s && grep -q $call $tracefs/set_graph_function'
	sleep 1.5
	truth calls 3
	kill -INT $!
	wait $!
	want count "$(profiled $call 4)" 13
}
