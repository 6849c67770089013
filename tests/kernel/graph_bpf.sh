# shellcheck shell=bash disable=SC2154,SC2086,SC2015,SC2016 # lib.sh has the variables
# The BPF graph engine, --light, and values.

count_of() { awk -v name="$1" '!/^#/ && $5 == name { print $4 }' "$out"; }
# The calls of a trace in $out, with their indents.
call_lines() { sed -n '/^#/d; s/^[^|]*|  //p' "$out"; }

test_engines_agree() {
	local engine functions=(-T '__x64_sys_newfstat' -T vfs_getattr_nosec -T ovl_getattr -T "$sleep" -T schedule
		-G __x64_sys_newfstat -G "$sleep")
	for engine in ftrace bpf; do
		run profile --engine $engine --hooks cheap "${functions[@]}" -o "$work/$engine.json" -- \
			sh -c 'truth stats 300 "$0"; truth migrate 2 100' "$twice"
		run profile -i "$work/$engine.json" --fields count -s name
		cp "$out" "$work/$engine.counts"
		run profile -i "$work/$engine.json" -o "$work/$engine.folded"
		cut -d' ' -f1 "$work/$engine.folded" | sort >"$work/$engine.paths"
	done
	diff "$work"/{ftrace,bpf}.counts && diff "$work"/{ftrace,bpf}.paths || fail 'the engines differ'
	want_text "$work/bpf.counts" ' 600 +ovl_getattr'
	want_text "$work/bpf.paths" "^$sleep;schedule"
}

test_traces_agree() {
	local engine
	only_on new
	for engine in ftrace bpf; do
		run trace --engine $engine -G __x64_sys_newfstat -T vfs_getattr_nosec -T ovl_getattr -- truth stats 3 "$twice"
		call_lines >"$work/$engine"
	done
	want_text "$work/bpf" '^ {10}vfs_getattr_nosec\(\);'
	diff "$work"/{ftrace,bpf} || fail 'the engines differ'
}

test_sleepers() {
	only_on 6.12 new
	run profile --engine bpf -G $sleep -T schedule -- truth sleepers 200 1000
	want_text "$err" 'exact: .*(fentry|session)'
	want count "$(count_of $sleep)" 200
}

test_tail_call() {
	only_on 6.12 new
	run profile --engine bpf --hooks lossless -G __x64_sys_read -T ksys_read -T vfs_read -- truth reads 100 1
	want_within 'root calls' "$(count_of __x64_sys_read)" 100 110
	want 'calls that it jumps to' "$(count_of ksys_read)" "$(count_of __x64_sys_read)"
	want_text "$err" '0 unmatched'
}

test_many_threads() {
	only_on new
	run profile -T $call -- truth threads 8 20000
	want 'count by default' "$(count_of $call)" 160000
	run profile --engine bpf -T $call -- truth threads 8 20000
	want 'count by BPF' "$(count_of $call)" 160000
}

test_skipped_hooks_are_replaced() {
	only_on new
	PATH=$(dirname "$(command -v fntop)")/tests/screens:$PATH
	drive fntop profile -a -T $call <<-END || fail 'the screens'
		wait fsession
		run for _ in \$(seq 20); do truth threads 8 20000; ! grep -q function_graph $tracefs/instances/*/current_tracer || break; done
		wait exact: 0 lost.*ftrace
		keys r
		run sleep 1; truth threads 8 500
		wait ^>?(?=.*$call).* 4000 (.*\n)+.*exact: 0 lost
		keys q
		exit 0
	END
}

test_values_of_a_set() {
	only_on 6.12 new
	run trace -G do_sys_openat2 -T path_openat --graph-opts args,retval,retaddr -- calls missing 1
	want_text "$out" 'do_sys_openat2\(dfd=-100, filename=0x[0-9a-f]+ "/dev/no-such-file", .*<-__x64_sys_openat\+0x'
	want_text "$out" 'path_openat\(nd=.*; /\* <-do_fil[a-z]+_open\+0x.* ret=-2 \[ENOENT\]'
}

test_values_and_errors_under_a_root() {
	local lookup='(step_into|lookup_|open_last_lookups)'
	run trace -G do_sys_openat2 --graph-opts args,retval,retaddr --errors -- calls paced 20
	want 'failed opens' "$(grep -c 'do_sys_openat2(dfd=-100, .*no-such-file.*<-__x64_sys_openat' "$out")" 20
	want_text "$out" 'path_openat ret=-2 \[ENOENT\] \*/'
	want_text "$out" "$lookup.*ret=-2 \[ENOENT\] <== origin"
	want 'other origins, while hooks were being attached' "$(grep '<== origin' "$out" | grep -cvE "$lookup")" 0
}

test_values_agree_with_the_kernel() {
	local engine
	only_on full
	for engine in ftrace bpf 'bpf --hooks cheap'; do
		run trace --engine $engine -G do_sys_openat2 -T do_file_open -T path_openat -T link_path_walk -T alloc_fd \
			--graph-opts args,retval,retaddr -- calls missing 3
		call_lines | sed -E 's/0xff[0-9a-f]{14}/POINTER/g; s/ "[^"]*"//g' >"$work/$engine"
	done
	want_text "$work/ftrace" 'link_path_walk.*<-path_openat.* ret=-2'
	diff "$work"/{ftrace,bpf} && diff "$work"/{ftrace,'bpf --hooks cheap'} || fail 'the values differ'
}

test_light() {
	run profile --light --graph-opts depth=3 -G $sleep -- truth sleeps 800 20
	want 'root calls' "$(count_of $sleep)" 800
	want_within 'callees' "$(count_of hrtimer_nanosleep)" 1 799
	want 'below the depth' "$(count_of schedule)" ''
	want_text "$err" 'subset'
}

test_unsafe_sets() {
	local glob
	for glob in '*lock*' '*rcu*'; do
		run profile --engine bpf --hooks cheap -a -T "$glob" -- sh -c 'truth threads 4 2000 & truth children 4 2000; wait'
		want_text "$err" 'not hooked: '
		want_within rows "$(wc -l <"$out")" 2 5000
	done
}
