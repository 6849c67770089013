# shellcheck shell=bash source=tests/kernel/lib.sh
# shellcheck disable=SC2016,SC2154 # scripts for sh -c; the variables of lib.sh
# Abuse, seeded by $SEED. The long forms:
#
#   tests/vm/guest -k full -t 2400 'KERNEL=full SOAK_SECONDS=1800 tests/kernel/run soak/keys'
#   tests/vm/guest -k 6.1 -t 2400 'KERNEL=6.1 KILLS=100 tests/kernel/run soak/kills'
RANDOM=${SEED:-1}

# Tasks, a module, a CPU and another tracer all come and go.
churn() {
	until [ -e "$work/calm" ]; do
		truth children 3 20
		calls open 20
		[ "$KERNEL" = full ] || { modprobe dummy && rmmod dummy; }
		echo 0 >/sys/devices/system/cpu/cpu1/online
		calls missing 5
		cat /sys/devices/system/cpu/cpu1/online >>"$work/churned"
		echo 1 >/sys/devices/system/cpu/cpu1/online
		mkdir "$tracefs/instances/foreign"
		echo vfs_write >"$tracefs/instances/foreign/set_ftrace_filter"
		grep -ow function_graph "$tracefs/instances/foreign/available_tracers" >"$tracefs/instances/foreign/current_tracer"
		sleep 2
		rmdir "$tracefs/instances/foreign"
		sleep 2
	done 2>/dev/null
}

press() { tmux send-keys -t soak "$@"; }

# A key that cannot quit, or a whole change of what is measured. A name may be typed outside the
# picker, so none has a q.
act() {
	local keys=(1 2 3 4 Tab Up Down Down Left Right Enter Escape Escape NPage End t t b w h m d E r Z '<' '>' I + - e c l v x u z DC)
	local names=(vfs_read do_sys_openat2 schedule "$call" finish_task_switch m_start runueue softir syscall 'ksys_r*')
	case $((RANDOM % 24)) in
	0 | 1) press Escape && sleep 0.2 && press 1 a C-u "${names[RANDOM % ${#names[@]}]}" Enter ;;
	2) press Escape && sleep 0.2 && press 1 DC ;;
	3) tmux resize-window -t soak -x $((RANDOM % 200 + 1)) -y $((RANDOM % 60 + 1)) ;;
	*) press "${keys[RANDOM % ${#keys[@]}]}" ;;
	esac
	sleep 0.05
}

# What a process holds: KB of its own memory, descriptors, and KB resident with its libraries and maps.
holdings() {
	awk -v fds="$(find "/proc/$1/fd" -mindepth 1 | wc -l)" '{ kb[$1] = $2 } END { print kb["RssAnon:"], fds, kb["VmRSS:"] }' "/proc/$1/status"
}

shows() { tmux capture-pane -p -t soak | grep -qE "$1"; }

# Stops all that is measured, so that what is still held can be compared with an earlier round.
come_home() {
	local deadline=$((SECONDS + 240)) key
	tmux resize-window -t soak -x 80 -y 24
	until
		# A screen remembers its view, and in that of a diff Delete does nothing.
		for key in Escape Escape Escape 2 Escape DC 1 Escape DC DC DC; do press $key && sleep 0.2; done
		! shows PAUSED || press Z
		while sleep 2 && ((SECONDS < deadline)) && shows 'Setting up|Attaching|Taking'; do :; done
		shows '\[1 Latency\].*tasks$'
	do ((SECONDS < deadline)) || fail "it still measures, or hangs: $(press 2 && sleep 2 && tmux capture-pane -p -t soak)"; done
	press m # in place of a baseline that holds a whole graph
	sleep 2
}

# least COLUMN FILTER...: the least figure of some rounds.
least() { "${@:2}" "$work/usage" | cut -d' ' -f"$1" | sort -n | head -n 1; }

want_level() {
	local rounds=$(($(wc -l <"$work/usage") / 3))
	((rounds > 1)) || return 0
	want_within 'own KB at the end' "$(least 1 tail -n $rounds)" 0 \
		$(($(least 1 sed -n "$((rounds + 1)),$((2 * rounds))p") * 11 / 10))
	want_within 'descriptors at the end' "$(least 2 tail -n $rounds)" 0 \
		"$(least 2 sed -n "$((rounds + 1)),$((2 * rounds))p")"
}

test_keys() {
	local pid end=$((SECONDS + ${SOAK_SECONDS:-15})) round=$((SECONDS + ${ROUND:-90})) churner acts=0
	kernel_state >"$work/before"
	cd "$work" || exit
	: >usage
	tmux new-session -d -s soak -x 80 -y 24 \
		"fntop profile -G do_sys_openat2 -T 'do_*open*' -T '*lookup*' -T 'path_*' 2>$err; echo \$? >$work/status"
	await pgrep -x fntop
	pid=$(pgrep -ox fntop)
	churn &
	churner=$!
	for (( ; SECONDS < end; acts++)); do
		[ ! -e "$work/status" ] || fail "fntop ended with status $(<"$work/status")"
		act
		((SECONDS >= round)) || continue
		come_home
		round=$((SECONDS + ${ROUND:-90}))
		holdings "$pid" >>usage
		echo "# $SECONDS s, $acts acts, $(wc -l <churned) upheavals; own KB, descriptors, resident KB: $(tail -n 1 usage)" >&3
	done
	touch "$work/calm"
	wait $churner
	want_text churned '^0$'
	kill -TERM "$pid"
	await test -s "$work/status"
	want 'exit status' "$(<"$work/status")" 0
	await state_is "$work/before"
	run profile --engine ftrace -T "$call" -- true # on 6.1 it needs the top level empty
	want_level
}

test_kills() {
	local round flags start whole hooked=0
	local runs=("latency -a -T $call -e syscall" "latency -a --engine ftrace -T $call" "profile -a -T $call -T ksys_read"
		"trace -a --engine ftrace -T $call -G $call --graph-opts depth=3" "trace -a -t function -T $call")
	kernel_state >"$work/before"
	# The moments spread over the time that a whole short run takes, and a little more.
	start=${EPOCHREALTIME/./}
	run latency -a --engine ftrace -T "$call" -d 0.3
	whole=$(((${EPOCHREALTIME/./} - start) / 1000))
	for ((round = 0; round < ${KILLS:-5}; round++)); do
		read -ra flags <<<"${runs[round % ${#runs[@]}]}"
		fntop "${flags[@]}" >"$out" 2>"$err" &
		sleep "$((RANDOM * whole / 26000))e-3"
		if [ -e /run/fntop ] || grep -q ^link_id /proc/$!/fdinfo/* 2>/dev/null; then hooked=$((hooked + 1)); fi
		kill -KILL $! || fail "fntop ${flags[*]} ended by itself"
		wait $!
		await eval '! pgrep -f ^fntop-guardian'
		await state_is "$work/before"
		[ ! -e /run/fntop ] || fail "$(ls /run/fntop) is left"
	done
	want 'BPF programs that are left' "$(bpftool link show | wc -l)" 0
	echo "# $hooked of $round kills came while fntop held something in the kernel" >&3
}
