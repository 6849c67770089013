/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A spec says what to watch and how to show it. Each field is one row of the table of settings,
 * from which the command line, the options screen, saved files and the manual are made.
 * Lists of strings are NULL when empty; see list_add().
 */
#pragma once

#include "model/histogram.h"
#include "model/text.h"

#define TIME_UNSET UINT64_MAX

enum engine { ENGINE_AUTO, ENGINE_BPF, ENGINE_FTRACE };
enum hooks_choice { HOOKS_AUTO, HOOKS_CHEAP, HOOKS_LOSSLESS };
enum tracer { TRACER_GRAPH, TRACER_FUNCTION };
/* A profile needs only sums, so its engine may leave out the recent trace. */
enum graph_mode { GRAPH_OFF, GRAPH_PROFILE, GRAPH_TRACE };

/* At most one is set. */
struct threshold {
	uint64_t ns;
	double percentile;
};

struct spec {
	/* Whose calls count. Kinds that are set must all hold; pids and tids are one kind. */
	GArray *pids, *tids, *cpus; /* of uint32_t, never NULL */
	char *comm, *cgroup;
	bool all, no_inherit;
	GStrv command;
	unsigned int engine; /* enum engine */
	unsigned int hooks; /* enum hooks_choice */

	/* Each string is one watch, and is its name. */
	GStrv functions, pairs;
	bool disjoint; /* a function that several watches match counts in the first only */
	bool unsafe;

	/* These apply to the watch named by `focus`, or to all if that is NULL. */
	char *focus, *by;
	GStrv where;
	bool off_cpu;

	/* Single calls to keep, of the focused watches and of the graph's roots. */
	bool keep, errors;
	struct threshold slow;

	uint64_t bucket_range, min_latency, max_latency; /* unset: 0, TIME_UNSET, 0 */
	bool nsec, hide_empty;

	unsigned int graph; /* enum graph_mode */
	unsigned int tracer; /* enum tracer */
	GStrv only, never, roots, pruned; /* -T, -N, -G, -g */
	uint64_t buffer_size; /* bytes for each CPU; 0 chooses */
	bool light;
	uint64_t generation; /* raised to make --light learn again */
	uint64_t thresh, depth; /* 0: no limit */
	bool nosleep_time, noirqs, args, retval, retval_hex, retaddr, tail, verbose;
	bool call_graph, irq_info;
	char *sort, *fields;

	/* How the run goes. */
	uint64_t delay, duration, interval;
	bool stdio, chatty, as_root;
	GStrv inputs;
	char *output, *format, *switch_output;
};

enum setting_type {
	SETTING_FLAG, /* bool: "yes" or "no" */
	SETTING_NUMBER, /* uint64_t, as are the next two */
	SETTING_TIME,
	SETTING_SIZE,
	SETTING_CHOICE, /* unsigned int: an index into `choices` */
	SETTING_TEXT, /* char * */
	SETTING_LIST, /* GStrv */
	SETTING_IDS, /* GArray of uint32_t: "0,2-3" */
	SETTING_THRESHOLD, /* struct threshold: "5ms" or "p99" */
};

enum setting_group {
	GROUP_TARGET,
	GROUP_WATCH,
	GROUP_CAUSE,
	GROUP_BUCKETS,
	GROUP_GRAPH,
	GROUP_GRAPH_OPTS, /* words of --graph-opts, not flags of their own */
	GROUP_FUNC_OPTS, /* words of --func-opts */
	GROUP_RUN, /* neither saved nor offered in the screens */
	GROUP_INTERNAL, /* saved, but has no flag */
};

/* The subcommands that take a setting. */
enum { FOR_LATENCY = 1, FOR_PROFILE = 2, FOR_TRACE = 4, FOR_GRAPH = 6, FOR_ALL = 7 };

/* Whose totals restart when a setting changes. One with none only changes the view. */
enum {
	RESTARTS_WATCHES = 1,
	RESTARTS_FOCUS = 2, /* only the focused watches */
	RESTARTS_GRAPH = 4,
	RESTARTS_ALL = 7,
	REHOOKS_FOCUS = 8, /* the focused watches need other hooks, but keep their totals */
};

struct setting {
	const char *name; /* unique; the long flag too, unless `flag` is set */
	char letter;
	enum setting_type type;
	size_t offset;
	enum setting_group group;
	unsigned int commands, restarts;
	const char *argument, *help; /* untranslated */
	const char *flag;
	uint64_t bare_unit; /* of a time; 0 means us, or ns with `nsec` */
	const char *const *choices;
};

extern const struct setting settings[]; /* ends with a NULL name */
const struct setting *setting_find(const char *name);
const char *setting_group_title(enum setting_group group);

typedef struct spec spec_t;
struct spec *spec_new(void);
struct spec *spec_copy(const struct spec *spec);
void spec_free(struct spec *spec);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(spec_t, spec_free)

/* Lists and ids grow by `text`; other types are replaced. On failure nothing changes. */
bool spec_set(struct spec *spec, const struct setting *setting, const char *text, GError **error);
void spec_unset(struct spec *spec, const struct setting *setting);
/* The texts that spec_set() takes to reach this value: one, one per list item, or NULL if unset. */
GStrv spec_get(const struct spec *spec, const struct setting *setting);
/* Checks the rules that hold between settings. */
bool spec_check(const struct spec *spec, GError **error);

/* Equal for two specs if they agree in every setting that has one of the `restarts` bits. */
char *spec_fingerprint(const struct spec *spec, unsigned int restarts);
struct layout spec_layout(const struct spec *spec);
bool spec_focuses(const struct spec *spec, const char *watch);
bool spec_keeps_calls(const struct spec *spec);
bool spec_needs_results(const struct spec *spec);
/* With any other target, the command only sets how long the run lasts. */
bool spec_targets_command(const struct spec *spec);
char *spec_describe_target(const struct spec *spec); /* "all tasks", "pid 12, cpu 1" */
