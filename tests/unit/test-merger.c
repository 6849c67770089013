/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "tests/unit/pages.h"
#include "tests/unit/script.h"

#define CPUS 5
#define THREADS 9
#define DEEPEST 12 /* more than a new thread has frames for */

/* A profile in text takes strides, which a trace does not. */
static struct assembler *profile_assembler(const struct spec *spec)
{
	g_autoptr(spec_t) profile = spec_copy(spec);

	profile->graph = GRAPH_PROFILE;
	profile->stdio = true;
	return assembler_new(
		&(struct assembler_setup){ profile, NULL, spec->pairs, script_labeller });
}

/* Decodes in small steps of time and of bytes, as a live reader does. Returns what was unreadable. */
static uint64_t run_merger(struct pages *pages, struct assembler *assembler,
			   const struct spec *spec, bool by_thread)
{
	struct tep_handle *tep = pages_formats();
	struct decoder *decoder = decoder_new(tep, assembler, spec, spec->pairs, NULL, NULL);
	struct merger *merger =
		merger_new(&(struct merger_setup){ decoder, CPUS, pages_next, pages, by_thread });
	uint64_t unreadable;

	pages_rewind(pages);
	for (uint64_t horizon = 1000; horizon < UINT64_MAX / 2; horizon += horizon / 3)
		while (!merger_run(merger, horizon, PAGE_BYTES))
			continue;
	unreadable = decoder_unreadable(decoder);
	merger_free(merger);
	decoder_free(decoder);
	tep_free(tep);
	return unreadable;
}

static struct snapshot *decode(struct pages *pages, const struct spec *spec, bool by_thread,
			       uint64_t *unreadable)
{
	g_autoptr(assembler_t) assembler = profile_assembler(spec);

	*unreadable = run_merger(pages, assembler, spec, by_thread);
	return script_report(assembler);
}

/*
 * Threads call, sleep and migrate at random, and some records come from interrupts. With `flawed`,
 * some are missing. `truth` gets the same records in the order of time.
 */
static struct pages *simulate(GRand *random, struct assembler *truth, bool flawed)
{
	struct record open[THREADS + 1][DEEPEST], record = { .time = 1 };
	int depths[THREADS + 1] = { 0 }, running[CPUS] = { 0 };
	bool busy[THREADS + 1] = { false };
	struct pages *pages = pages_new(CPUS);

	for (int step = 0; step < 20000; step++) {
		int cpu = g_rand_int_range(random, 0, CPUS), tid = running[cpu];
		int next = g_rand_int_range(random, 1, THREADS + 1);

		record = (struct record){ .cpu = cpu,
					  .tid = tid,
					  .time = record.time + (step % 5000 ? 7 : NS_PER_S) };
		if (!busy[next] && (!tid || g_rand_int_range(random, 0, 20) == 0)) {
			record.kind = RECORD_SWITCH;
			record.function = running[cpu] = next;
			busy[tid] = false;
			busy[next] = true;
		} else if (!tid) {
			continue;
		} else if (depths[tid] < DEEPEST && (!depths[tid] || g_rand_boolean(random))) {
			record.function = g_rand_int_range(random, 1, 4);
			record.depth = depths[tid]++;
			record.context = g_rand_int_range(random, 0, 30) ? 0 : CONTEXT_HARDIRQ;
			open[tid][record.depth] = record;
		} else {
			record.kind = RECORD_EXIT;
			record.depth = --depths[tid];
			record.function = open[tid][record.depth].function;
			record.duration = record.time - open[tid][record.depth].time;
		}
		if (flawed && record.kind != RECORD_SWITCH && !g_rand_int_range(random, 0, 50))
			continue;
		pages_add_record(pages, &record);
		assembler_feed(truth, &record, 1);
	}
	return pages;
}

/* Whichever way the records take, each sum is that of feeding them one by one. */
static void test_order(void)
{
	static const char *const choices[] = {
		"",	   "nosleep-time",    "graph-funcs=b", "notrace-funcs=b",
		"depth=3", "nograph-funcs=c", "noirqs",	       "cpu=1-3",
	};

	for (uint32_t seed = 0; seed < 4 * G_N_ELEMENTS(choices); seed++) {
		g_autoptr(spec_t) spec = script_spec(choices[seed / 4]);
		g_autoptr(assembler_t) truth = assembler_new(
			&(struct assembler_setup){ spec, .labeller = script_labeller });
		g_autoptr(GRand) random = g_rand_new_with_seed(seed);
		struct pages *pages = simulate(random, truth, seed & 2);
		uint64_t unreadable;
		g_autoptr(snapshot_t) got = decode(pages, spec, seed & 1, &unreadable);
		g_autoptr(snapshot_t) wanted = script_report(truth);
		g_autofree char *got_paths = script_paths(got->graph),
				*paths = script_paths(wanted->graph);
		struct tally got_a = script_tally(got->graph, "a"),
			     a = script_tally(wanted->graph, "a");

		g_assert_cmpuint(a.count, >, 50);
		g_assert_cmpstr(got_paths, ==, paths);
		g_assert_cmpmem(&got_a, sizeof(a), &a, sizeof(a));
		g_assert_cmpuint(got->graph->health.unmatched, ==, wanted->graph->health.unmatched);
		g_assert_cmpuint(got->graph->health.unmatched > 0, ==, (seed & 2) > 0);
		g_assert_cmpuint(unreadable, ==, 0);
		pages_free(pages);
	}
}

static void check_time(void *data, const struct line *line)
{
	uint64_t *latest = data;

	/* The other lines are written late, when it is known what they are. */
	if (line->kind != LINE_EXIT)
		return;
	g_assert_cmpuint(line->time, >, *latest);
	*latest = line->time;
}

static void test_trace_in_order_of_time(void)
{
	g_autoptr(spec_t) spec = script_spec("");
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	g_autoptr(assembler_t) truth = profile_assembler(spec);
	uint64_t latest = 0;
	g_autoptr(assembler_t) assembler = assembler_new(&(struct assembler_setup){
		spec, .labeller = script_labeller,
		.sink = &(struct line_sink){ check_time, .data = &latest } });
	struct pages *pages = simulate(random, truth, false);

	g_assert_cmpuint(run_merger(pages, assembler, spec, false), ==, 0);
	g_assert_cmpuint(latest, >, 3 * NS_PER_S);
	pages_free(pages);
}

/* A few records that a test lays out by hand, and what is made of them. */
struct scene {
	struct spec *spec;
	struct pages *pages;
	struct snapshot *snapshot;
	uint64_t unreadable;
};

static void set_scene(struct scene *scene, G_GNUC_UNUSED const void *data)
{
	*scene = (struct scene){ script_spec(""), pages_new(CPUS) };
}

static void clear_scene(struct scene *scene, G_GNUC_UNUSED const void *data)
{
	snapshot_unref(scene->snapshot);
	pages_free(scene->pages);
	spec_free(scene->spec);
}

static const struct graph *play(struct scene *scene, bool by_thread)
{
	scene->snapshot = decode(scene->pages, scene->spec, by_thread, &scene->unreadable);
	return scene->snapshot->graph;
}

#define ADD(scene, kind, ...) \
	pages_add_record((scene)->pages, &(struct record){ kind, __VA_ARGS__ })

/* The sub-buffer after the loss begins with a time record, which libtraceevent overlooks. */
static void test_loss(struct scene *scene, G_GNUC_UNUSED const void *data)
{
	const struct graph *graph;

	ADD(scene, RECORD_ENTRY, .tid = 1, .time = 10, .function = 1);
	pages_add_loss(scene->pages, 0, 77);
	ADD(scene, RECORD_EXIT, .tid = 1, .time = NS_PER_S, .function = 1, .duration = 5);
	graph = play(scene, true);
	g_assert_cmpuint(graph->health.lost, ==, 77);
	g_assert_cmpuint(graph->health.unmatched, ==, 2);
	g_assert_cmpuint(script_tally(graph, "a").count, ==, 0);
}

static void test_clocks_disagree(struct scene *scene, G_GNUC_UNUSED const void *data)
{
	ADD(scene, RECORD_ENTRY, .tid = 1, .time = 10, .function = 1);
	ADD(scene, RECORD_EXIT, .cpu = 1, .tid = 1, .time = 20, .function = 1, .duration = -3);
	g_assert_cmpuint(script_tally(play(scene, false), "a").count, ==, 0);
	g_assert_cmpuint(scene->snapshot->graph->health.unmatched, ==, 1);
}

static void test_bad_length(struct scene *scene, G_GNUC_UNUSED const void *data)
{
	ADD(scene, RECORD_ENTRY, .tid = 1, .time = 10, .function = 1);
	pages_of(scene->pages, 0)->data[10] = 0x7f;
	pages_add(scene->pages, 1, 10, (uint32_t[]){ ID_EXIT, 1, 0 }, 12);
	g_assert_cmpuint(play(scene, false)->nodes->len, ==, 0);
	g_assert_cmpuint(scene->unreadable, ==, 2);
}

static void test_pairs(struct scene *scene, G_GNUC_UNUSED const void *data)
{
	const struct watch *by_thread;

	list_add(&scene->spec->pairs, "begin,end");
	list_add(&scene->spec->pairs, "begin.key,end.key");
	ADD(scene, RECORD_BEGIN, .cpu = 0, .tid = 0, .time = 10, .duration = 5);
	ADD(scene, RECORD_BEGIN, .cpu = 1, .tid = 7, .time = 20, .duration = 6);
	ADD(scene, RECORD_END, .cpu = 2, .tid = 0, .time = 40, .duration = 6);
	ADD(scene, RECORD_END, .cpu = 3, .tid = 7, .time = 80, .duration = 5);
	play(scene, false);
	/* The idle tasks of two CPUs share an id, but no pair. */
	by_thread = snapshot_watch(scene->snapshot, "begin,end");
	g_assert_cmpuint(by_thread->total.sum, ==, 60);
	g_assert_cmpuint(by_thread->health.in_flight, ==, 1);
	g_assert_cmpuint(snapshot_watch(scene->snapshot, "begin.key,end.key")->total.sum, ==,
			 20 + 70);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/merger/order", test_order);
	g_test_add_func("/merger/trace-in-order-of-time", test_trace_in_order_of_time);
	g_test_add("/merger/loss", struct scene, NULL, set_scene, test_loss, clear_scene);
	g_test_add("/merger/clocks-disagree", struct scene, NULL, set_scene, test_clocks_disagree,
		   clear_scene);
	g_test_add("/merger/bad-length", struct scene, NULL, set_scene, test_bad_length,
		   clear_scene);
	g_test_add("/merger/pairs", struct scene, NULL, set_scene, test_pairs, clear_scene);
	return g_test_run();
}
