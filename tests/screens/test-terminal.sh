#!/bin/bash
# The real program in an emulated terminal, against the faults that terminal programs are known for.
# It reads a file, so it needs neither root nor a kernel.
# shellcheck disable=SC2016 # the driver expands its scripts
set -u
PATH=$G_TEST_BUILDDIR/tests/screens:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit
export XDG_CONFIG_HOME=$work/config
unset NO_COLOR
printf '%b\n' >trace.txt '# tracer: function_graph' \
	' 0)  \033]0;x\a-7  |               |  vfs_read() {' \
	' 0)  \033]0;x\a-7  |   1.500 us    |    rw_verify_area();' \
	' 0)  \033]0;x\a-7  |   2.000 us    |    fsnotify();' \
	' 0)  \033]0;x\a-7  |   0.500 us    |    fsnotify();' \
	' 0)  \033]0;x\a-7  | + 12.000 us   |  }'

# check NAME COMMAND... <SCRIPT
check() {
	if drive "${@:2}" >log 2>&1; then echo "ok - terminal $1"; else
		echo "not ok - terminal $1"
		sed 's/^/# /' log
	fi
}
profile=(fntop profile -i trace.txt)

check 'is restored after F10' "${profile[@]}" <<'END'
wait ^>vfs_read +12us
keys F10
exit 0
restored
END

check 'is restored after SIGTERM' "${profile[@]}" <<'END'
wait ^>vfs_read
run kill -TERM $PID
restored
exit 0
END

# With SIGHUP ignored, only reading tells that the terminal is gone.
check 'that vanishes ends the program' bash -c 'trap "" HUP; "$@"; exit' - "${profile[@]}" <<'END'
wait ^>vfs_read
hangup
exit 0
END

check 'comes back after Ctrl-Z' env PS1='ready> ' sh -i <<'END'
wait ready>
type fntop profile -i trace.txt
keys Enter
wait ^>vfs_read
keys Ctrl-Z
wait Stopped
restored
resize 100 30
keys fg Enter
wait ^>vfs_read(.*\n){20,}.{90,}q Quit$
keys Down
wait ^>fsnotify
run test $MOUSE = taken
keys q
restored
keys exit Enter
exit 0
END

check 'of any size works' "${profile[@]}" <<'END'
wait ^>vfs_read
resize 1 1
keys t t 4 ? Esc o Esc 2
resize 200 60
wait ^>vfs_read─{191}$
keys q
exit 0
END

check 'without UTF-8 gets ASCII' env LC_ALL=C "${profile[@]}" <<'END'
wait vTotal
keys t t
wait ^>vfs_read-+$
run ! LC_ALL=C grep -qP '[\x80-\xff]' $RAW
keys q
exit 0
END

check 'keeps its own background' "${profile[@]}" <<'END'
wait ^>vfs_read
keys t t 4
wait fsnotify\(\);
run grep -qP '\e\[36m' $RAW && ! grep -qP '\e\[([0-9]+;)*(4[0-8]|3[037]|9[0-7])m' $RAW
keys q
exit 0
END

check 'gets no colour with NO_COLOR' env NO_COLOR=1 "${profile[@]}" <<'END'
wait ^>vfs_read
run ! grep -qP '\e\[([0-9]+;)*[349][0-8]m' $RAW
keys q
exit 0
END

check 'gets no escapes from a task' fntop trace -i trace.txt <<'END'
wait \\x1b\]0;x\\x07.* vfs_read\(\) \{
run ! grep -qP '\e\]' $RAW
keys q
exit 0
END

check 'mouse sorts, and can be given up' "${profile[@]}" <<'END'
wait ^>vfs_read
click Count
wait ^>fsnotify
click Trace
wait \[4 Trace\]
keys M
wait mouse: no
run test $MOUSE = free
keys q
exit 0
END

check 'sequence that is unknown is no keys' "${profile[@]}" <<'END'
wait ^>vfs_read
keys Unknown Down
wait ^>fsnotify
keys q
exit 0
END

check 'gives keys while a trace is piped in' bash -c 'fntop profile -i - <trace.txt' <<'END'
wait ^>vfs_read
keys o /theme Enter Enter W
wait Saved
run grep -qx theme=dark config/fntop/settings.ini
keys q
exit 0
END

check 'of unknown type is refused' env TERM=dumb "${profile[@]}" <<'END'
wait cannot draw on a terminal of type 'dumb'
exit 1
restored
END

# The pipe keeps the reading at the end of the first of two inputs.
mkfifo pipe
two_inputs=(fntop profile --stdio -i trace.txt -i pipe)

check 'shows the progress of text, and erases it' "${two_inputs[@]}" <<'END'
wait \Afntop: reading, 50%$
run cat trace.txt >pipe
exit 0
wait \A# +Total.*\n.* 2 +vfs_read$
END

check 'shows the progress of a diff, and erases it' fntop diff trace.txt pipe <<'END'
wait \Afntop: reading, 50%$
run cat trace.txt >pipe
exit 0
wait \A(?!fntop)(?s:.*)vfs_read
END

check 'gets no progress that was sent elsewhere' bash -c '"$@" 2>err' - "${two_inputs[@]}" <<'END'
run sleep 2.5; cat trace.txt >pipe
exit 0
run grep -q exact err && ! grep -q reading err
END

check 'ends a delay with Esc' "${profile[@]}" --delay 600000 <<'END'
wait Esc cancels
keys Esc
exit 0
restored
END

check 'gets no result from a run that never began' "${profile[@]}" --stdio --delay 600000 -o never.json <<'END'
run until grep -q fntop-drain /proc/$PID/task/*/comm; do sleep 0.1; done; kill -INT $PID
exit 0
wait \Afntop: stopped before anything was measured$
run test ! -e never.json
END
