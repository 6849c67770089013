#!/bin/bash
# Files through the command line. Programs that are not ours check each export.
# shellcheck disable=SC2317 # the tests are found by name
fixtures=$(readlink -f "$(dirname "$0")/../fixtures/files")
hostile=$fixtures/version-1.json # its names hold markup, formulas and escape sequences
trace=$fixtures/kernel-default.txt
unset SUDO_UID SUDO_GID

fail() { echo "$*" && exit 1; }
want() { [ "$2" = "$3" ] || fail "$1: got '$2', want '$3'"; }
want_text() { grep -qE -- "$2" "$1" || fail "no '$2' in $1"; }
run() { fntop "$@" >out 2>err || fail "fntop $*: exit status $?: $(cat err)"; }
refused() {
	fntop "${@:3}" >out 2>err
	want "exit status of fntop ${*:3}" $? "$1"
	want_text err "$2"
}
calls_of() { awk -v name="$1" '$5 == name { print $4 }' out; }

test_saved_file_prints_the_same() {
	run -i "$trace" -o saved.json
	for command in profile trace; do
		want "$command" "$(fntop "$command" -i saved.json)" "$(fntop "$command" -i "$trace")"
	done
	run -i saved.json -o again.json
	cmp saved.json again.json || fail "saving again changed the file"
}

test_rebucketing() {
	run latency -T path_openat -i "$trace" -o saved.json
	run latency -i saved.json --bucket-range 512 --min-latency 512 --max-latency 1024
	mv out saved
	run latency -T path_openat -i "$trace" --bucket-range 512 --min-latency 512 --max-latency 1024
	want_text saved ' 512 - 1024 us'
	diff saved out || fail "the rows differ"
}

test_merge_and_pipes() {
	run profile -i "$trace"
	once=$(calls_of path_openat)
	run -i "$trace" -o saved.json
	run profile -i - -i "$trace" -i <(cat saved.json) < <(cat "$trace")
	want calls "$(calls_of path_openat)" $((3 * once))
}

test_diff() {
	run -i "$trace" -i - -o twice.json < <(cat "$trace")
	run diff "$trace" twice.json
	want_text out '\+100.0% .* path_openat$'
	refused 1 'missing.json: No such file' diff missing.json twice.json
}

test_lines_not_understood() {
	run profile -i <(echo 'Dear colleague,' && cat "$trace")
	want_text err 'not understood: 1'
}

test_no_escape_reaches_the_terminal() {
	{
		fntop latency -i "$hostile"
		fntop profile -i "$hostile"
		fntop trace -i "$hostile"
		fntop diff "$hostile" "$hostile"
		for format in snapshot text csv folded trace-event html openmetrics; do
			fntop -i "$hostile" --format "$format" -o -
		done
	} >out 2>&1
	want_text out '\\x1b'
	want "lines with an escape" "$(grep -c $'[\e\x7f]' out)" 0
}

test_csv() {
	run -i "$hostile" -o out.csv
	python3 - "$hostile" <<-'END' || fail "the table is wrong"
		import csv, json, sys
		rows = list(csv.DictReader(open("out.csv", encoding="utf-8"), strict=True))
		saved = json.load(open(sys.argv[1], encoding="utf-8"))
		assert all(None not in row and None not in row.values() for row in rows)
		assert not any(cell[:1] in tuple("=+-@") for row in rows for cell in row.values())
		def total(kind): return sum(int(row["count"]) for row in rows if row["kind"] == kind)
		samples = sum(watch["total"]["count"] for watch in saved["watches"])
		assert total("watch") == total("part") == total("bucket") == samples > 0
		assert total("function") == sum(saved["graph"]["functions"]["count"])
	END
}

test_folded() {
	run -i "$hostile" -o out.folded
	want "self time" "$(awk '{ sum += $NF } END { printf "%.0f", sum }' out.folded)" \
		"$(jq '.graph.nodes.self_ns | add' "$hostile")"
	run -i "$trace" -o out.folded
	want_text out.folded '^do_sys_openat2;path_openat [0-9]+$'
}

# Text has no times, or coarse ones; on each track the calls must still nest.
test_trace_event() {
	for file in "$trace" "$fixtures/report.txt"; do
		run profile -i "$file"
		calls=$(awk '!/^#/ { sum += $4 } END { print sum }' out)
		run -i "$file" -o out.trace.json
		jq '[.traceEvents[] | select(.ph == "X") | {tid, from: (.ts * 1000 | round),
			to: ((.ts + .dur) * 1000 | round)}]' out.trace.json >spans || fail "not JSON"
		want calls "$(jq length spans)" "$calls"
		want overlaps "$(jq '[.[] as $a | .[] | select(.tid == $a.tid and
			$a.from < .from and .from < $a.to and $a.to < .to)] | length' spans)" 0
	done
	run -i "$hostile" -o out.trace.json
	want "kept calls" "$(jq '[.traceEvents[] | select(.ph == "X" and .pid == 2)] | length' out.trace.json)" 8
}

test_metrics() {
	for file in "$trace" "$hostile"; do
		run -i "$file" -o out.prom
		promtool check metrics <out.prom || fail "promtool refuses the metrics of $file"
	done
	want samples "$(awk '/^fntop_latency_seconds_bucket.*Inf/ { sum += $NF } END { print sum }' out.prom)" \
		"$(jq '[.watches[].total.count] | add' "$hostile")"
	want_text "$hostile" secret
	want "private values" "$(grep -c secret out.prom)" 0
}

test_html() {
	local options=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
		--disable-component-update --disable-sync "--user-data-dir=$PWD/profile")
	((EUID)) || options+=(--no-sandbox)
	run -i "$hostile" -o out.html
	want "references" "$(grep -cE '<[^>]* (src|href)="|url\(|@import' out.html)" 0
	# Click the first box under the top one.
	echo '<script>flame.children[1].click()</script>' >>out.html
	timeout 60 chromium "${options[@]}" --host-resolver-rules='MAP * ~NOTFOUND' \
		--dump-dom "file://$PWD/out.html" >dom 2>err || fail "chromium: $(cat err)"
	want histograms "$(grep -c '<table class="histogram"' dom)" 3
	want "boxes zoomed to the full width" "$(grep -c 'width: 100%; top: 18px' dom)" 1
	want_text dom '&lt;/script&gt;&lt;img src=x'
	want "images" "$(sed 's/title="[^"]*"//' dom | grep -c '<img')" 0
}

test_lines_come_out_at_once() {
	# shellcheck disable=SC2094 # it watches the output on purpose
	{
		cat "$trace"
		for _ in {1..100}; do
			grep -qs path_openat out && touch seen && break
			sleep 0.1
		done
	} | fntop trace -i - --format text -o - >out 2>err
	[ -f seen ] || fail "no line came out before the input ended"
}

test_closed_pipe() {
	{ fntop -i "$hostile" -o - 2>err; echo $? >status; } | true
	want "exit status" "$(cat status)" 0
}

test_refusals() {
	refused 2 'names no format' -i "$trace" -o out.svg
	refused 2 'needs -o' -i "$trace" --format csv
	refused 1 'No such file' -i "$trace" -o missing/out.json
	refused 1 'No space left' -i "$trace" --format csv -o /dev/full
	refused 1 'Is a directory' profile -i .
	refused 1 'newer fntop' profile -i <(jq '.version = 2' "$hostile")
	refused 1 'cut off' profile -i <(head -c 9000 "$hostile")
	refused 1 'no function graph' profile -i <(jq 'del(.graph)' "$hostile")
}

status=0
for name in $(compgen -A function test_); do
	work=$(mktemp -d)
	if output=$(cd "$work" && "$name" 2>&1); then
		echo "ok - files ${name#test_}"
	else
		printf '# %s\n' "$output"
		echo "not ok - files ${name#test_}"
		status=1
	fi
	rm -rf "$work"
done
exit $status
