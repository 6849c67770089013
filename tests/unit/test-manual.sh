#!/bin/bash
# The manual and the completion agree with the program.
build=$(dirname "$(command -v fntop)")
top=$(readlink -f "$(dirname "$0")/../..")

# check NAME GOT WANTED
check() {
	if [ "$2" = "$3" ]; then echo "ok - $1"; else printf "# got '%s', want '%s'\nnot ok - %s\n" "$2" "$3" "$1"; fi
}

for page in "$build"/man/*.[15] "$top"/man/fntop-snapshot.5; do
	check "manual ${page##*/} is sound" "$(groff -man -ww -z "$page" 2>&1; grep -E '@[A-Z_]+@' "$page")" ''
done

manual=$(groff -man -Tascii -P-cbou -rLL=200n "$build/man/fntop.1")
flags=$(for name in trace latency profile; do LC_ALL=C fntop $name --help; done | grep -oE -- '--[a-z-]+' | sort -u)
missing=$(for flag in ${flags:?}; do grep -qw -- "$flag" <<<"$manual" || echo "$flag"; done)
check "manual has every option" "$missing" ''

# shellcheck disable=SC1091
. /usr/share/bash-completion/bash_completion && . "$build/completion/fntop"

# offers WORD... : what Tab offers for the last word.
offers() {
	# shellcheck disable=SC2034 # the completion reads them
	local COMP_WORDS=(fntop "$@") COMP_CWORD=$# COMP_LINE="fntop $*" COMP_POINT COMPREPLY=()
	COMP_POINT=${#COMP_LINE}
	_fntop fntop 2>/dev/null
	printf '%s\n' "${COMPREPLY[@]}" | sort -u | paste -sd' '
}

cd "$top" || exit
check "completion of subcommands" "$(offers d)" 'diff doctor'
check "completion of options" "$(offers latency --bu)" '--bucket-range --buffer-size'
check "completion of options by subcommand" "$(offers profile -G x --bu)" '--buffer-size'
check "completion of graph options" "$(offers --graph-opts tail,no)" 'tail,noirqs tail,nosleep-time'
check "completion of formats" "$(offers -d 1 --format op)" openmetrics
check "completion of files" "$(offers diff old COPY)" COPYING
check "completion of the command" "$(offers latency -T f -- fnto)" fntop
check "completion of presets" "$(offers latency -e runq)" runqueue
if grep -qs ' __traceiter_sched_switch$' /proc/kallsyms; then
	check "completion of functions" "$(offers latency -T vfs_fsync_r)" vfs_fsync_range
	check "completion of events" "$(offers latency -e sched_wakeup,sched_swi)" sched_wakeup,sched_switch
else
	echo "ok - completion of kernel names # SKIP this kernel lists none"
fi
