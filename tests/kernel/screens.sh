# shellcheck shell=bash disable=SC2154 # lib.sh sets the variables
# The real screens, driven through a terminal by tests/screens/drive.c.

PATH=$(dirname "$(command -v fntop)")/tests/screens:$PATH
export XDG_CONFIG_HOME=$work/config
cd "$work" || exit

# screens ARGUMENT... <SCRIPT
screens() { drive fntop "$@" || fail "the screens of fntop $*"; }

test_picker_to_save() {
	local before
	before=$(kernel_state)
	cp "$(command -v truth)" reader
	screens <<-END
		wait Watch:
		keys Esc o /comm Enter Enter reader Enter
		wait comm reader
		keys o a vfs_reaq
		wait as typed
		keys Enter
		wait Error: (.*\n)*.*vfs_read
		keys Ctrl-U vfsread
		wait ^>vfs_read +ssize_t \(struct file
		keys Enter
		wait No call has ended yet
		run ./reader reads 1234 1
		wait ^>vfs_read +\S+ +1234 (.*\n)+ exact: 0 lost
		keys o /bucket-range Enter Enter 1024ms Enter o
		wait 0s - 1.0[0-9]*s +1234 +100.0%
		keys s result.txt Enter
		wait Saved result.txt
		keys q
		exit 0
		restored
	END
	want_text result.txt '^ +0 .*\| +1234 \| #{46} '
	want 'the kernel' "$(kernel_state)" "$before"
}

test_command_output_and_suspend() {
	drive env PS1='ready> ' sh -i <<-END || fail 'the screens'
		wait ready>
		type fntop latency -T $call -- sh -c 'echo hello; { echo hello >/dev/tty; } 2>/dev/null; truth calls 70; exec sleep 600'
		keys Enter
		wait ^>$call +\S+ +70 (.*\n)+.*O Output
		run ! grep -q hello <<<"\$SCREEN"
		keys O
		wait ^.hello$
		keys O Ctrl-Z
		wait Stopped
		restored
		run ! grep -q $call $tracefs/enabled_functions
		keys fg Enter
		wait ^>$call +\S+ +70 .*\n
		keys q
		restored
		keys exit Enter
		exit 0
	END
}

test_profile_trace_and_options() {
	local before
	before=$(kernel_state)
	cp "$(command -v calls)" opener
	screens profile --comm opener -G do_sys_openat2 -T do_sys_openat2 -T 'do_fil*_open' -T path_openat \
		--fields count,total <<-END
		wait No call has been seen yet
		# It also opens /dev/zero, once.
		run ./opener missing 40
		wait ^.do_sys_openat2 +41 (.*\n)+ path_openat +41 (.*\n)+ exact: 0 lost
		keys t
		wait ^>- do_sys_openat2 .*\n +- do_fil.*_open .*\n +path_openat +41\b
		keys t
		wait ^>do_sys_openat2─+\n│do_fil
		keys 4 Enter
		wait profile restarts
		wait No call has been seen yet
		run ./opener missing 1
		wait │ do_sys_openat2\(\) \{\n(.*=>.*\n)*.*│   do_fil.*\{\n(.*=>.*\n)*.*│     path_openat\(\)
		keys o /tail Enter Enter o
		wait │ \} do_sys_openat2$
		keys o /depth Enter Enter 1 Enter o
		wait No call has been seen yet
		run ./opener missing 5
		# A call in which its task leaves the CPU takes several lines.
		wait (?s)(│ do_sys_openat2\(\).*?){6}
		run ! grep -q path_openat <<<"\$SCREEN"
		keys h
		wait No call has ended yet
		run ./opener missing 9
		wait ^>do_sys_openat2 +\S+ +10\b
		keys q
		exit 0
		restored
	END
	want 'the kernel' "$(kernel_state)" "$before"
}

test_vanished_terminal() {
	local before
	before=$(kernel_state)
	screens trace -T "$call" <<-END
		wait No call has been seen yet
		run truth calls 1
		wait $call
		hangup
		exit 0
	END
	want 'the kernel' "$(kernel_state)" "$before"
}

# Only on 6.1 does BPF attach one function after another, which is slow enough to interrupt.
slow_watch=(latency --engine bpf -T 'tcp_*')

test_attaching_can_be_cancelled() {
	local before
	only_on 6.1
	before=$(kernel_state)
	screens "${slow_watch[@]}" <<-END
		wait Attaching hooks, [1-9]\d* of \d+ in \d+ s. Esc cancels. █+·+$
		keys Esc
		wait Watch: (.*\n)+ Cancelled
		keys $call Enter
		wait No call has ended yet
		keys a tcp_* Enter
		wait Attaching hooks
		keys Esc
		wait Watch: tcp_(.*\n)+ Cancelled
		keys Esc Esc
		run timeout 50 sh -c 'while grep -q tcp_ $tracefs/enabled_functions; do sleep 0.5; done'
		gone hooks off
		keys a tcp_* Enter
		wait Attaching hooks
		keys q
		exit 0
	END
	screens "${slow_watch[@]}" -- touch ran <<-END
		wait Attaching hooks
		keys Esc
		exit 0
	END
	screens "${slow_watch[@]}" --stdio -o saved.json -- touch ran <<-END
		wait ^fntop: attaching hooks, [1-9]\d* of \d+$
		run kill -INT \$PID
		wait \Afntop: stopped before anything was measured$
		exit 0
	END
	[[ ! -e ran && ! -e saved.json ]] || fail 'a cancelled run went on'
	want 'the kernel' "$(kernel_state)" "$before"
}
