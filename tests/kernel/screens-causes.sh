# shellcheck shell=bash disable=SC2154,SC2016 # lib.sh sets the variables; the driver expands its scripts
# The recipes of docs/recipes.md, key for key, each in at most 12 keys after the name is typed.

# shellcheck source=tests/kernel/screens.sh
. "$(dirname "${BASH_SOURCE[0]}")/screens.sh"
only_on new

# A regular expression for a share of at least one half.
most='(100|[5-9][0-9])\.[0-9]%'

test_slow_fsync() {
	make_disk
	# A disk of 8 MB a second, so that the large syncs wait however slow the guest's CPU is.
	echo +io >"$cgroup/../cgroup.subtree_control"
	echo "$(cat "/sys/block/${disk##*/}/dev") wbps=8000000" >"$cgroup/io.max" || fail io.max
	trap 'echo -io >"$cgroup/../cgroup.subtree_control"' EXIT
	while truth syncs 40 disk/file; do rm disk/file; done &
	screens <<-END
		wait [0-9] names$
		keys fsync
		wait Watch: fsync(.*\n)+ ext4_sync_file +\[ext4\]
		budget 12
		keys Space ext4 Enter
		wait ^>ext4_sync_file +\S+ +([4-9][0-9]|[0-9]{3}) (.*\n)+> *\S+ - \S+ms +[0-9]+ .*p99
		print
		keys w
		wait ^>ext4_sync_file +\S+ +([4-9][0-9]|[0-9]{3}) (.*\n)+ (sleeping|I/O wait) +\S+ +$most(.*\n)+>.*(jbd2|folio_wait)
		print
		keys w
		wait ^>ext4_sync_file(.*\n)+> *[0-9]{3}ms - .*p99
		keys Enter
		wait ^> *[0-9.]+ms .* truth +0 +ext4_sync_file \[ext4\]\(
		print
		keys d
		wait slow calls, from ([0-9]{3}ms|[0-9.]+s) up, against [0-9]+ fast.*\n.*\n>- ext4_sync_file.*\n +[-+] file_write_and_wait_range .*\+[0-9.]+m?s
		print
		keys q
		exit 0
	END
}

test_slow_reader() {
	cp "$(command -v truth)" small
	cp "$(command -v truth)" large
	screens <<-END
		wait [0-9] names$
		keys vfs_read
		budget 12
		keys Enter
		wait p99 history(.*\n)+ exact
		keys b
		wait ^>comm
		keys Enter
		wait breakdown
		run taskset 1 ./small reads 3000 64 & taskset 2 ./large reads 200 4194304; wait
		wait ^>large +200 (.*\n)+ small +3000\b
		print
		keys b cou Enter
		gone ^ small
		wait breakdown
		run taskset 1 ./small reads 3000 64 & taskset 2 ./large reads 200 4194304; wait
		wait ^>4194304\.\.8388607 +200 (.*\n)+ 64\.\.127 +3000\b
		print
		keys q
		exit 0
	END
}

test_block_latency() {
	modprobe null_blk || fail null_blk
	screens <<-END
		wait [0-9] names$
		keys block
		budget 12
		keys Enter
		wait No pair has ended yet
		run truth direct 1000 /dev/nullb0
		wait ^>block +\S+ +1000 (.*\n)+.*100.0% matched
		print
		keys q
		exit 0
	END
	rmmod null_blk
}

test_wakeup_latency() {
	cp "$(command -v truth)" napper
	screens <<-END
		wait [0-9] names$
		keys runqueue
		budget 12
		keys Enter
		wait ^>runqueue(.*\n)+.*p99
		keys b
		wait ^>comm
		keys Enter
		wait breakdown
		run ./napper sleeps 200 2
		keys \\nap Enter
		wait ^>napper +2[0-9]{2}\b
		print
		keys q
		exit 0
	END
}

test_sleep_or_preemption() {
	screens <<-END
		wait [0-9] names$
		keys $sleep
		budget 12
		keys Enter
		wait No call has ended yet
		keys w
		wait where the time went
		run truth sleeps 5 100
		wait ^>\S+ +\S+ +5 (.*\n)+ sleeping +[45][0-9]{2}ms +(100|9[0-9])\.(.*\n)+>do_nanosleep
		print
		keys q
		exit 0
	END
	cp "$(command -v truth)" busy
	taskset -c 1 sh -c 'while :; do :; done' &
	screens latency --comm busy <<-END
		wait [0-9] names$
		keys vfs_read
		budget 12
		keys Enter
		wait No call has ended yet
		keys w
		wait where the time went
		run taskset -c 1 ./busy reads 20 33554432
		wait ^>vfs_read +\S+ +20 (.*\n)+ .*CPU +\S+ +[3-6][0-9]\.(.*\n)+ .*CPU +\S+ +[3-6][0-9]\.
		print
		keys q
		exit 0
	END
}

test_user_functions() {
	cp "$(command -v user)" server
	screens latency --comm server <<-END
		wait [0-9] names$
		keys libc:malloc
		budget 12
		keys Enter
		wait No call has ended yet
		budget 100
		keys a ./server:descend
		budget 11
		keys Enter
		wait ^ ./server:descend +since the start
		run ./server 1000
		wait ^ libc:malloc +\S+ +1000 .*\n>./server:descend +\S+ +3000\b
		print
		keys q
		exit 0
	END
}
