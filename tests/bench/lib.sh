# shellcheck shell=bash
# What the benchmarks that run in a guest share.
# shellcheck disable=SC2034 # they use these
calls=$(command -v calls) truth=$(command -v truth) missed=0
traceable=/sys/kernel/tracing/available_filter_functions

show() { printf '%-58s %8s\n' "$@"; }

# judge NAME VALUE LIMIT
judge() {
	(($2 <= $3)) || missed=1
	printf '%-58s %8s   at most %s: %s\n' "$@" "$( (($2 <= $3)) && echo met || echo MISSED)"
}

# timed COMMAND...: leaves its output in /run/out and /run/err, and its milliseconds in `whole`.
timed() {
	local start=${EPOCHREALTIME/./} status=0
	"$@" >/run/out 2>/run/err || status=$?
	whole=$(((${EPOCHREALTIME/./} - start) / 1000))
	return $status
}

# Each open of a host's file idles the guest until its next tick. Touching one makes it the guest's.
ldd "$(command -v fntop)" | grep -o '/[^ ]*' | xargs touch -c "$(command -v fntop)"
