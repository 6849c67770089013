# shellcheck shell=bash
# Saving live runs, and importing what this kernel and trace-cmd really write.
# shellcheck source=tests/kernel/lib.sh
. /dev/null

saved_calls() { jq -s '[.[].watches[0].total.count] | add' "$@"; }
profile_counts() { fntop profile -s name -i "$1" 2>"$err" | awk '!/^#/ { print $5, $4 }' | paste -sd' '; }
has_files() { (($(compgen -G "$2" | wc -l) >= $1)); }

# Starts fntop on the calls of `truth`, and leaves its process id in $tool.
start_saving() {
	cd "$work" || exit
	fntop latency -T $call --comm truth "$@" </dev/null >"$out" 2>"$err" &
	tool=$!
	await grep -q $call $tracefs/enabled_functions
}

stop_saving() {
	kill -INT "$tool"
	wait "$tool" || fail "exit status $?"
}

test_files_save_and_reopen() {
	run latency -T $call -o "$work/run.json" -- truth calls 1000
	want mode "$(stat -c %a "$work/run.json")" 600
	want kernel "$(jq -r .kernel "$work/run.json")" "$(uname -r)"
	want command "$(jq -r '.settings.command | join(" ")' "$work/run.json")" "truth calls 1000"
	run latency -i "$work/run.json"
	want count "$(statistic count)" 1000
}

test_files_signal_and_interval() {
	only_on new
	start_saving --interval 200ms -o "$work/live.prom"
	await test -f live.prom
	truth calls 700
	await grep -q '_count.* 700$' live.prom
	stop_saving

	start_saving
	sleep 1
	kill -USR2 "$tool"
	await has_files 1 'fntop.*.json'
	stop_saving
}

# No call falls between two files.
test_files_rotation() {
	only_on new
	start_saving -o run.json --interval 300ms --switch-output=300ms
	await has_files 1 'run.*.json'
	local made=0
	until has_files 6 'run.*.json'; do
		truth calls 20000
		((made += 20000))
	done
	stop_saving
	want calls "$(saved_calls run.*.json)" $made
}

test_files_belong_to_the_invoking_user() {
	only_on new
	install -d -o 1234 "$work/home"
	install -d -m 700 "$work/root"
	chmod o+x "$base" "$work"
	wrapper=(env SUDO_UID=1234 SUDO_GID=4321)
	run latency -T $call -o "$work/home/run.json" -- truth calls 10
	want owner "$(stat -c %u:%g "$work/home/run.json")" 1234:4321
	want calls "$(saved_calls "$work/home/run.json")" 10
	refused 1 'Permission denied' latency -T $call -o "$work/root/run.json" -- true
	ln -s "$work/root/run.json" "$work/home/link.json"
	cp "$work/home/run.json" "$work/root"
	refused 1 'Permission denied' latency -T $call -o "$work/home/link.json" -- true
	refused 1 'Permission denied' latency -i "$work/root/run.json"
}

test_files_full_disk() {
	only_on new
	mkdir "$work/disk"
	mount -t tmpfs -o size=4k none "$work/disk"
	echo old >"$work/disk/run.json"
	wrapper=(env "TMPDIR=$work")
	refused 1 'No space left.*kept as' latency -T $call -o "$work/disk/run.json" -- truth calls 10
	want files "$(cat "$work"/disk/*) $(find "$work/disk" -type f | wc -l)" "old 1"
	want calls "$(saved_calls "$work"/fntop.*.json)" 10
}

# One recording, in every form in which the kernel and trace-cmd print it.
test_files_import() {
	local truth="$call 300 $sleep 5 do_nanosleep 5" option
	cd "$work" || exit
	echo "$call $sleep do_nanosleep" >$tracefs/set_ftrace_filter
	echo 1 | tee $tracefs/options/function-fork $tracefs/events/syscalls/sys_e{nter,xit}_getsid/enable >/dev/null
	sh -c "echo \$\$ >$tracefs/set_ftrace_pid; echo function_graph >$tracefs/current_tracer
		truth calls 300 & truth sleeps 5 1; wait"
	echo 0 >$tracefs/tracing_on
	for option in funcgraph-{cpu,proc,abstime,tail,overrun} latency-format nofuncgraph-{overhead,cpu}; do
		echo "$option" >$tracefs/trace_options
		want "$option" "$(profile_counts $tracefs/trace)" "$truth"
		want_text "$err" exact
	done
	trace-cmd extract -o trace.dat >"$out" 2>&1 || fail "trace-cmd extract"
	want trace.dat "$(profile_counts trace.dat)" "$truth"
	for option in -t -l -R -N; do
		want "report $option" "$(trace-cmd report $option trace.dat | profile_counts -)" "$truth"
	done
	trace-cmd convert -i trace.dat -o old.dat --file-version 6 --compression none >"$out" 2>&1
	want "version 6" "$(profile_counts old.dat)" "$truth"
	head -c -100 old.dat >cut.dat
	refused 1 'cut off' profile -i cut.dat
	run latency -e sys_enter_getsid,sys_exit_getsid -i trace.dat
	want pairs "$(statistic count)" 300
}
