/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * sweep [TEXT]: the CPU time of a frame and of the slowest key in each view, with the least data and
 * with the most. TEXT selects rows by their label. It fails if a key that has to wait for a frame
 * is not answered in time. SWEEP_ALL=1 prints every key.
 */
#include <stdio.h>
#include <time.h>

#include "stage.h"
#include "ui/actions.h"

#define TARGET_MS 16
#define TRIES 3
#define MANY 5000
#define PARTS 400

enum load { ONE_WATCH, WATCHES, BREAKDOWN, ONE_FUNCTION, THICKET, LOADS };

static const struct scene {
	const char *label;
	enum load load;
	enum view_id view;
	const char *keys; /* that lead there */
} scenes[] = {
	{ "1 watch: histogram", ONE_WATCH, VIEW_HISTOGRAM, "1" },
	{ "1 watch: heat map", ONE_WATCH, VIEW_HEAT, "t" },
	{ "1 watch: waits", BREAKDOWN, VIEW_WAITS, "w" },
	{ "1 watch: calls", BREAKDOWN, VIEW_CALLS, "3" },
	{ "1 watch: diff", ONE_WATCH, VIEW_WATCH_CHANGES, "m d" },
	{ "1 watch: keys", ONE_WATCH, VIEW_BY, "b" },
	{ "1 watch: options", ONE_WATCH, VIEW_OPTIONS, "o" },
	{ "1 watch: help", ONE_WATCH, VIEW_HELP, "?" },
	{ "1 watch: full output", ONE_WATCH, VIEW_OUTPUT, "O" },
	{ "400 parts: breakdown", BREAKDOWN, VIEW_PARTS, "1" },
	{ "5,000 watches: list", WATCHES, VIEW_WATCHES, "1" },
	{ "5,000 watches: list by p99", WATCHES, VIEW_WATCHES, "<<<<" },
	{ "5,000 watches: histogram", WATCHES, VIEW_HISTOGRAM, "Enter" },
	{ "5,000 watches: heat map", WATCHES, VIEW_HEAT, "Enter t" },
	{ "5,000 watches: diff", WATCHES, VIEW_WATCH_CHANGES, "m d" },
	{ "1 function: table", ONE_FUNCTION, VIEW_PROFILE, "2" },
	{ "1 function: tree", ONE_FUNCTION, VIEW_TREE, "2 t" },
	{ "1 function: flame graph", ONE_FUNCTION, VIEW_FLAME, "2 t t" },
	{ "full graph: table", THICKET, VIEW_PROFILE, "2" },
	{ "full graph: tree", THICKET, VIEW_TREE, "2 t" },
	{ "full graph: unfolded tree", THICKET, VIEW_TREE, "2 t e" },
	{ "full graph: flame graph", THICKET, VIEW_FLAME, "2 t t" },
	{ "full graph: callers", THICKET, VIEW_CALLERS, "2 /spin Enter Esc Enter" },
	{ "full graph: diff", THICKET, VIEW_PROFILE_CHANGES, "2 m d" },
	{ "full graph: picker", THICKET, VIEW_PICKER, "2 a do_fsync Ctrl-T" },
	{ "full graph: calls", THICKET, VIEW_CALLS, "3" },
	{ "full graph: one call", THICKET, VIEW_CALL, "3 Enter e" },
	{ "full graph: slow and fast", THICKET, VIEW_CONTRAST, "3 d" },
	{ "full graph: trace", THICKET, VIEW_TRACE, "4" },
	{ "full graph: details", THICKET, VIEW_DETAILS, "2 i" },
};

struct trial {
	const struct scene *scene;
	struct snapshot **snapshots; /* the one on show, and the one that arrives */
	bool large, sifted;
};

struct worst {
	double ms;
	char *key;
};

static struct snapshot *make_watches(unsigned int seconds)
{
	g_autoptr(spec_t) spec = spec_new();
	struct snapshot *snapshot;

	for (unsigned int i = 0; i < MANY; i++) {
		g_autofree char *name = g_strdup_printf("some_function_%u", i);

		list_append(&spec->functions, name);
	}
	snapshot = sample_snapshot(spec, seconds);
	for (unsigned int i = 0; i < MANY; i++) {
		struct watch *watch = snapshot->watches->pdata[i];

		for (unsigned int n = 0; n < 2 * seconds; n++)
			histogram_add(&watch->total, 6 * NS_PER_MS + i * 7919 % MANY * NS_PER_US);
	}
	return snapshot;
}

static void add_parts(struct watch *watch)
{
	for (unsigned int i = watch->parts->len; i < PARTS; i++) {
		g_autofree char *label = g_strdup_printf("some_task_%u", i);
		struct part *part = watch_part(watch, label, "comm == x");

		histogram_merge(&part->histogram, &watch->recent);
		histogram_add(&part->histogram, i * 7919 % PARTS * NS_PER_MS);
	}
}

static struct snapshot *make_snapshot(enum load load, unsigned int later)
{
	static const char *const options[LOADS] = {
		[ONE_WATCH] = "functions=some_function",
		[WATCHES] = "",
		[BREAKDOWN] = "functions=some_function by=comm off-cpu=yes keep=yes",
		[ONE_FUNCTION] = "graph=trace graph-funcs=do_fsync depth=1",
		[THICKET] = "graph=trace graph-funcs=do_fsync keep=yes",
	};
	g_autoptr(spec_t) spec = sample_spec(options[load]);
	struct snapshot *snapshot = load == WATCHES ?
					    make_watches(60 + later) :
					    sample_snapshot(spec, HISTORY_LENGTH - 1 + later);

	if (load == BREAKDOWN)
		add_parts(snapshot->watches->pdata[0]);
	if (load == THICKET)
		sample_add_thicket(snapshot, MANY, 64 + later);
	return snapshot;
}

static double cpu_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static struct stage *set_stage(const struct trial *trial)
{
	static const char line[] = "some line that the command has written\n";
	struct stage *stage = stage_new_of(trial->snapshots[0]);

	stage->width = trial->large ? 200 : 80;
	stage->height = trial->large ? 60 : 24;
	for (size_t i = 0; trial->scene->view == VIEW_OUTPUT && i < (128 << 10) / strlen(line); i++)
		ui_add_output(stage->ui, line, strlen(line));
	stage_keys(stage, trial->scene->keys);
	stage_screen(stage);
	g_assert_cmpint(stage->ui->view, ==, trial->scene->view);
	/* The filter keeps most rows, and the search finds few. */
	if (trial->sifted)
		stage_keys(stage, "\\s Enter /_499 Enter");
	stage_screen(stage);
	return stage;
}

/* Without a key, the frame is timed. A key that asks for text is followed by one letter. */
static double time_once(const struct trial *trial, const char *key)
{
	g_autoptr(stage_t) stage = set_stage(trial);
	double start = cpu_ms(), longest = 0;

	ui_set_snapshot(stage->ui, trial->snapshots[1]);
	ui_draw(stage->ui, stage->width, stage->height, false);
	if (!key)
		return cpu_ms() - start;
	for (int i = 0; i < 1 + !!stage->ui->prompt.label; i++) {
		start = cpu_ms();
		ui_key(stage->ui, i ? "7" : key);
		ui_draw(stage->ui, stage->width, stage->height, false);
		longest = MAX(longest, cpu_ms() - start);
	}
	return longest;
}

/* Other work on the machine only ever adds time, so the least of a few tries counts. */
static void measure(const struct trial *trial, const char *key, struct worst *worst)
{
	double least = G_MAXDOUBLE;

	for (int i = 0; i < TRIES && least > worst->ms; i++) {
		double ms = time_once(trial, key);

		least = MIN(least, ms);
	}
	if (g_getenv("SWEEP_ALL"))
		printf("  %-10s %s %s %7.2f\n", key ?: "frame", trial->large ? "200x60" : " 80x24",
		       trial->sifted ? "sifted" : "      ", least);
	if (least > worst->ms) {
		worst->ms = least;
		set_text(&worst->key, key);
	}
}

static void measure_keys(const struct trial *trial, struct worst *worst)
{
	if (views[trial->scene->view]->types)
		measure(trial, "s", worst);
	for (const struct action *action = actions; action_exists(action); action++) {
		g_auto(GStrv) keys = action_keys(action, trial->scene->view);

		if (keys)
			measure(trial, keys[0], worst);
	}
}

static bool sweep(const struct scene *scene, struct snapshot **snapshots)
{
	struct worst frames[2] = {}, key = {};
	bool in_time;

	for (int sifted = 0; sifted <= !!action_for_key(scene->view, "/"); sifted++) {
		for (int large = 0; large <= 1; large++) {
			struct trial trial = { scene, snapshots, large, sifted };

			measure(&trial, NULL, &frames[large]);
			measure_keys(&trial, &key);
		}
	}
	in_time = MAX(frames[0].ms, frames[1].ms) + key.ms <= TARGET_MS;
	printf("%-28s %8.2f %8.2f %8.2f  %s%s\n", scene->label, frames[0].ms, frames[1].ms, key.ms,
	       key.key, in_time ? "" : "  MISSED");
	g_free(key.key);
	return in_time;
}

int main(int argc, char **argv)
{
	struct snapshot *snapshots[LOADS][2] = {};
	bool in_time = true;

	setvbuf(stdout, NULL, _IOLBF, 0);
	printf("%-28s %8s %8s %8s\n", "ms of CPU", "80x24", "200x60", "key");
	for (const struct scene *scene = scenes; scene < scenes + G_N_ELEMENTS(scenes); scene++) {
		struct snapshot **pair = snapshots[scene->load];

		if (argc > 1 && !strstr(scene->label, argv[1]))
			continue;
		for (unsigned int later = 0; later < 2; later++)
			pair[later] = pair[later] ?: make_snapshot(scene->load, later);
		in_time &= sweep(scene, pair);
	}
	return !in_time;
}
