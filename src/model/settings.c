/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The table of settings. */
#include "model/spec.h"

#include <stddef.h>
#include <string.h>

#define AT(type, member) SETTING_##type, offsetof(struct spec, member)
#define KEEPS (RESTARTS_GRAPH | REHOOKS_FOCUS)

static const char *const engines[] = { "auto", "bpf", "ftrace", NULL };
static const char *const hooks[] = { "auto", "cheap", "lossless", NULL };
static const char *const tracers[] = { "function_graph", "function", NULL };
static const char *const graph_modes[] = { "off", "profile", "trace", NULL };

/* clang-format off */
const struct setting settings[] = {
	{ "all-cpus", 'a', AT(FLAG, all), GROUP_TARGET, FOR_ALL, RESTARTS_ALL, NULL,
	  N_("All tasks, even when a command is given") },
	{ "pid", 'p', AT(IDS, pids), GROUP_TARGET, FOR_ALL, RESTARTS_ALL, "PIDS",
	  N_("Only these processes") },
	{ "tid", 0, AT(IDS, tids), GROUP_TARGET, FOR_ALL, RESTARTS_ALL, "TIDS",
	  N_("Only these threads") },
	{ "cpu", 'C', AT(IDS, cpus), GROUP_TARGET, FOR_ALL, RESTARTS_ALL, "CPUS",
	  N_("Only calls that begin on these CPUs, such as 0,2-3") },
	{ "comm", 0, AT(TEXT, comm), GROUP_TARGET, FOR_ALL, RESTARTS_ALL, "NAME",
	  N_("Only tasks of this name") },
	{ "cgroup", 0, AT(TEXT, cgroup), GROUP_TARGET, FOR_ALL, RESTARTS_ALL, "PATH",
	  N_("Only tasks in this cgroup or below it") },
	{ "no-inherit", 0, AT(FLAG, no_inherit), GROUP_TARGET, FOR_ALL, RESTARTS_ALL, NULL,
	  N_("Do not follow child processes") },
	{ "engine", 0, AT(CHOICE, engine), GROUP_TARGET, FOR_ALL, RESTARTS_ALL, "ENGINE",
	  N_("How to measure: auto, bpf or ftrace"), .choices = engines },
	{ "hooks", 0, AT(CHOICE, hooks), GROUP_TARGET, FOR_ALL, RESTARTS_ALL, "KIND",
	  N_("BPF hooks that are cheap, or lossless under preemption; auto changes over when needed"),
	  .choices = hooks },

	{ "functions", 'T', AT(LIST, functions), GROUP_WATCH, FOR_LATENCY, 0, "FUNCTION",
	  N_("Watch a function, a glob, GLOB:mod:MODULE, or PATH:SYMBOL in user space"),
	  .flag = "trace-funcs" },
	{ "events", 'e', AT(LIST, pairs), GROUP_WATCH, FOR_LATENCY, 0, "PAIR",
	  N_("Watch BEGIN[.FIELD],END[.FIELD], or a ready-made pair") },
	{ "unsafe", 0, AT(FLAG, unsafe), GROUP_WATCH, FOR_LATENCY, 0, NULL,
	  N_("Probe C++ and Rust code, which may abort if it unwinds through the probe") },

	{ "by", 0, AT(TEXT, by), GROUP_CAUSE, FOR_LATENCY, RESTARTS_FOCUS, "KEY",
	  N_("Break down by function, comm, pid, tid, cgroup, cpu, caller, retval, errno, an argument or a field") },
	{ "where", 0, AT(LIST, where), GROUP_CAUSE, FOR_LATENCY, RESTARTS_FOCUS, "TEST",
	  N_("Count only calls for which 'KEY OP VALUE' holds") },
	{ "off-cpu", 0, AT(FLAG, off_cpu), GROUP_CAUSE, FOR_LATENCY, RESTARTS_FOCUS, NULL,
	  N_("Split the time into running and the kinds of waiting") },
	{ "slow", 0, AT(THRESHOLD, slow), GROUP_CAUSE, FOR_ALL, KEEPS, "TIME|pNN",
	  N_("Keep calls that take at least this long"), .bare_unit = NS_PER_US },
	{ "errors", 0, AT(FLAG, errors), GROUP_CAUSE, FOR_ALL, KEEPS, NULL,
	  N_("Keep calls that fail") },

	{ "use-nsec", 'n', AT(FLAG, nsec), GROUP_BUCKETS, FOR_LATENCY, 0, NULL,
	  N_("Rows and bare numbers in nanoseconds") },
	{ "bucket-range", 0, AT(TIME, bucket_range), GROUP_BUCKETS, FOR_LATENCY, 0, "TIME",
	  N_("Rows of equal width, instead of doubling ones") },
	{ "min-latency", 0, AT(TIME, min_latency), GROUP_BUCKETS, FOR_LATENCY, 0, "TIME",
	  N_("Where the first row ends") },
	{ "max-latency", 0, AT(TIME, max_latency), GROUP_BUCKETS, FOR_LATENCY, 0, "TIME",
	  N_("Where the last row begins") },
	{ "hide-empty", 0, AT(FLAG, hide_empty), GROUP_BUCKETS, FOR_LATENCY, 0, NULL,
	  N_("Leave out empty rows") },

	{ "tracer", 't', AT(CHOICE, tracer), GROUP_GRAPH, FOR_TRACE, RESTARTS_GRAPH, "TRACER",
	  N_("function_graph or function"), .choices = tracers },
	{ "graph-funcs", 'G', AT(LIST, roots), GROUP_GRAPH, FOR_GRAPH, RESTARTS_GRAPH, "GLOB",
	  N_("Only calls under these functions") },
	{ "nograph-funcs", 'g', AT(LIST, pruned), GROUP_GRAPH, FOR_GRAPH, RESTARTS_GRAPH, "GLOB",
	  N_("Neither these functions nor calls under them") },
	{ "trace-funcs", 'T', AT(LIST, only), GROUP_GRAPH, FOR_GRAPH, RESTARTS_GRAPH, "GLOB",
	  N_("Hook only these functions") },
	{ "notrace-funcs", 'N', AT(LIST, never), GROUP_GRAPH, FOR_GRAPH, RESTARTS_GRAPH, "GLOB",
	  N_("Never hook these functions") },
	{ "light", 0, AT(FLAG, light), GROUP_GRAPH, FOR_GRAPH, RESTARTS_GRAPH, NULL,
	  N_("Hook only the functions seen under the root") },
	{ "buffer-size", 'm', AT(SIZE, buffer_size), GROUP_GRAPH, FOR_ALL, RESTARTS_GRAPH, "SIZE",
	  N_("The buffer of each CPU, with B, K, M or G") },
	{ "sort", 's', AT(TEXT, sort), GROUP_GRAPH, FOR_PROFILE, 0, "COLUMN",
	  N_("Sort by total, avg, max, count, name or another column") },
	{ "fields", 0, AT(TEXT, fields), GROUP_GRAPH, FOR_PROFILE, 0, "LIST",
	  N_("The columns to print, such as total,self,min,net") },

	{ "depth", 0, AT(NUMBER, depth), GROUP_GRAPH_OPTS, FOR_GRAPH, RESTARTS_GRAPH, "N",
	  N_("Only this many levels") },
	{ "thresh", 0, AT(TIME, thresh), GROUP_GRAPH_OPTS, FOR_GRAPH, RESTARTS_GRAPH, "TIME",
	  N_("Only calls that take at least this long"), .bare_unit = NS_PER_US },
	{ "nosleep-time", 0, AT(FLAG, nosleep_time), GROUP_GRAPH_OPTS, FOR_GRAPH, RESTARTS_GRAPH,
	  NULL, N_("Leave out time off the CPU") },
	{ "noirqs", 0, AT(FLAG, noirqs), GROUP_GRAPH_OPTS, FOR_GRAPH, RESTARTS_GRAPH, NULL,
	  N_("Leave out calls in hard interrupts") },
	{ "args", 0, AT(FLAG, args), GROUP_GRAPH_OPTS, FOR_TRACE, RESTARTS_GRAPH, NULL,
	  N_("Show arguments") },
	{ "retval", 0, AT(FLAG, retval), GROUP_GRAPH_OPTS, FOR_TRACE, RESTARTS_GRAPH, NULL,
	  N_("Show results") },
	{ "retval-hex", 0, AT(FLAG, retval_hex), GROUP_GRAPH_OPTS, FOR_TRACE, 0, NULL,
	  N_("Show results in hexadecimal") },
	{ "retaddr", 0, AT(FLAG, retaddr), GROUP_GRAPH_OPTS, FOR_TRACE, RESTARTS_GRAPH, NULL,
	  N_("Show where each call came from") },
	{ "tail", 0, AT(FLAG, tail), GROUP_GRAPH_OPTS, FOR_TRACE, 0, NULL,
	  N_("Name the function at its closing brace") },
	{ "verbose", 0, AT(FLAG, verbose), GROUP_GRAPH_OPTS, FOR_TRACE, 0, NULL,
	  N_("Show the time, task and context of each line") },

	{ "call-graph", 0, AT(FLAG, call_graph), GROUP_FUNC_OPTS, FOR_TRACE, RESTARTS_GRAPH, NULL,
	  N_("Show the stack of each call") },
	{ "irq-info", 0, AT(FLAG, irq_info), GROUP_FUNC_OPTS, FOR_TRACE, 0, NULL,
	  N_("Show the interrupt and preemption state") },

	{ "stdio", 0, AT(FLAG, stdio), GROUP_RUN, FOR_ALL, 0, NULL,
	  N_("Print text instead of opening the screens") },
	{ "duration", 'd', AT(TIME, duration), GROUP_RUN, FOR_ALL, 0, "TIME",
	  N_("Stop after this long"), .bare_unit = NS_PER_S },
	{ "interval", 0, AT(TIME, interval), GROUP_RUN, FOR_ALL, 0, "TIME",
	  N_("Report this often"), .bare_unit = NS_PER_S },
	{ "delay", 'D', AT(TIME, delay), GROUP_RUN, FOR_ALL, 0, "TIME",
	  N_("Begin this long after the command starts"), .bare_unit = NS_PER_MS },
	{ "as-root", 0, AT(FLAG, as_root), GROUP_RUN, FOR_ALL, 0, NULL,
	  N_("Under sudo, run the command as root instead of the invoking user") },
	{ "input", 'i', AT(LIST, inputs), GROUP_RUN, FOR_ALL, 0, "FILE",
	  N_("Read a snapshot or a trace instead of the kernel; repeat it to merge") },
	{ "output", 'o', AT(TEXT, output), GROUP_RUN, FOR_ALL, 0, "FILE",
	  N_("Save or export to this file") },
	{ "format", 0, AT(TEXT, format), GROUP_RUN, FOR_ALL, 0, "NAME",
	  N_("The format, if the file's extension does not tell") },
	{ "switch-output", 0, AT(TEXT, switch_output), GROUP_RUN, FOR_ALL, 0, "WHEN",
	  N_("Begin a new time-stamped file on 'signal', or at a size or a time") },
	{ "chatty", 'v', AT(FLAG, chatty), GROUP_RUN, FOR_ALL, 0, NULL,
	  N_("Say more of what is hooked, and pass on the libraries' messages"), .flag = "verbose" },

	{ "command", 0, AT(LIST, command), GROUP_INTERNAL, FOR_ALL, RESTARTS_ALL },
	{ "graph", 0, AT(CHOICE, graph), GROUP_INTERNAL, FOR_ALL, RESTARTS_GRAPH,
	  .choices = graph_modes },
	{ "generation", 0, AT(NUMBER, generation), GROUP_INTERNAL, FOR_ALL, RESTARTS_GRAPH },
	{ "keep", 0, AT(FLAG, keep), GROUP_INTERNAL, FOR_ALL, KEEPS },
	{ "focus", 0, AT(TEXT, focus), GROUP_INTERNAL, FOR_ALL, 0 },
	{ "disjoint", 0, AT(FLAG, disjoint), GROUP_INTERNAL, FOR_ALL, RESTARTS_WATCHES },
	{ NULL },
};
/* clang-format on */

const struct setting *setting_find(const char *name)
{
	for (const struct setting *setting = settings; setting->name; setting++)
		if (strcmp(setting->name, name) == 0)
			return setting;
	return NULL;
}

const char *setting_group_title(enum setting_group group)
{
	static const char *const titles[] = {
		[GROUP_TARGET] = N_("Targets"),
		[GROUP_WATCH] = N_("What to watch"),
		[GROUP_CAUSE] = N_("Finding the cause"),
		[GROUP_BUCKETS] = N_("Histogram rows"),
		[GROUP_GRAPH] = N_("Function graph"),
		[GROUP_GRAPH_OPTS] = N_("Graph options"),
		[GROUP_FUNC_OPTS] = N_("Function tracer options"),
		[GROUP_RUN] = N_("Running and files"),
		[GROUP_INTERNAL] = N_("Other"),
	};

	return _(titles[group]);
}
