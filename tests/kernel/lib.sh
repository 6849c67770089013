# shellcheck shell=bash
# What the kernel tests share. Each test is a subshell that ends at its first failure. It may use
# $work, which starts empty, and all that it starts is killed afterwards.
# shellcheck disable=SC2034 # the tests use these
: "${KERNEL:=new}"
tracefs=/sys/kernel/tracing
base=/run/tests work=/run/tests/work out=/run/tests/work/out err=/run/tests/work/err
cgroup=/sys/fs/cgroup/tests
call=__x64_sys_getsid     # what `truth` means by a call
sleep=__x64_sys_nanosleep # and by a sleep
once=$base/one/file       # a stat of it enters ovl_getattr once, and vfs_getattr_nosec twice
twice=$base/two/file      # twice, and three times
elsewhere=77

fail() { echo "$*" && exit 1; }
want() { [ "$2" = "$3" ] || fail "$1: got '$2', want '$3'"; }
want_within() { [[ $2 =~ ^[0-9]+$ ]] && (($3 <= $2 && $2 <= $4)) && return; fail "$1: got '$2', want $3..$4"; }
want_text() { grep -qE -- "$2" "$1" || fail "no '$2' in ${1##*/}"; } # FILE REGEX

# only_on KERNEL...: for tests of something that is the same on every kernel, or that only some have.
only_on() { [[ " $* " == *" $KERNEL "* ]] || exit $elsewhere; }

# Run fntop with its output in $out and $err. `run` needs it to succeed.
attempt() { timeout -k 2 150 "${wrapper[@]}" fntop "$@" </dev/null >"$out" 2>"$err"; }
run() { attempt "$@" || fail "fntop $*: exit status $?"; }
wrapper=()

# refused STATUS REGEX ARGUMENT...
refused() {
	attempt "${@:3}"
	want "exit status of fntop ${*:3}" $? "$1"
	want_text "$err" "$2"
}

# await COMMAND...: wait until it succeeds.
await() {
	local deadline=$((SECONDS + 60))
	until "$@"; do
		((SECONDS < deadline)) || fail "still waiting for: $* $(cat $base/difference 2>/dev/null)"
		sleep 0.1
	done
}

# statistic total|avg|max|min|count: from the first histogram in $out.
statistic() { awk -F: -v name="$1" '$1 ~ "^ +" name "( time)?$" { print $2 + 0; exit }' OFMT=%.0f "$out"; }

# The rows of $out that are not empty, as LOW-HIGHunit:COUNT.
rows() { awk -F'|' '!/^#/ && $2 > 0 { gsub(/\.00| /, "", $1); print $1 ":" $2 + 0 }' "$out" | paste -sd' '; }

# health lost|unmatched|flight: from the first health line.
health() { grep -oE "[0-9]+ (in )?$1" "$err" | awk '{ print $1; exit }'; }

# part LABEL: its count in the table of a breakdown.
part() { awk -v label="$1" '/^#/ { table = /Count/ } table && $6 == label { print $1 }' "$out"; }

# All that a tracer could leave behind.
kernel_state() (
	cd $tracefs || exit
	# First use expands the top-level buffer for good, to a whole number of pages.
	grep -H '' current_tracer tracing_on tracing_thresh max_graph_depth trace_options buffer_size_kb \
		set_graph_{function,notrace} set_ftrace_{filter,notrace,pid} set_event dynamic_events |
		sed -E 's/:[0-9]+ \(expanded: ([0-9]+)\)/:\1/' |
		awk -F: '$1 == "buffer_size_kb" { $2 = int(($2 * 1024 + 4079) / 4080) } 1'
	head -n 100 enabled_functions | awk '/^[^ \t]/ { print "hooked:", $1, $2 }'
	find instances /sys/fs/bpf -mindepth 1 -maxdepth 1
)

state_is() { kernel_state | diff "$1" - >"$base/difference"; } # FILE

# An ext4 file system on a loop device, at $work/disk; the device is left in $disk.
make_disk() {
	modprobe -a loop ext4
	truncate -s 128M "$work/image"
	mkdir "$work/disk"
	disk=$(losetup --find --show "$work/image")
	mkfs.ext4 -q -E lazy_itable_init=0,lazy_journal_init=0 "$disk" || fail mkfs
	mount "$disk" "$work/disk" || fail mount
	losetup --detach "$disk" # takes effect at the unmount
}

prepare() {
	mkdir -p $cgroup $base/{work,lower,empty,one,two}
	touch $base/lower/file
	mount -t overlay -o lowerdir=$base/lower:$base/empty none $base/one
	mount -t overlay -o lowerdir=$base/one:$base/empty none $base/two
	[ ! -e $tracefs/set_ftrace_filter ] || cp $tracefs/trace_options $base/options
	dmesg --clear
}

restore() {
	local file option
	echo 1 >$cgroup/cgroup.kill
	await grep -q 'populated 0' $cgroup/cgroup.events
	find $cgroup -mindepth 1 -depth -type d -delete
	[ ! -d $work/disk ] || umount -q $work/disk
	[ -e $base/options ] || return 0
	find $tracefs/instances -mindepth 1 -maxdepth 1 -exec rmdir {} +
	echo nop >$tracefs/current_tracer
	echo 1 >$tracefs/tracing_on
	echo 0 | tee $tracefs/max_graph_depth >$tracefs/tracing_thresh
	while read -r file; do : >"$file"; done < <(grep -lvE '^(#|no pid)' \
		$tracefs/{set_event,dynamic_events,set_graph_{function,notrace},set_ftrace_{filter,notrace,pid}})
	while read -r option; do echo "$option" >$tracefs/trace_options; done < <(grep -vxFf $tracefs/trace_options $base/options)
}
