/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "tests/unit/pages.h"
#include "tests/unit/script.h"

#define CPUS 5
#define THREADS 9

/* A profile takes the short way through the assembler, which a trace does not. */
static struct assembler *profile_assembler(const struct spec *spec)
{
	g_autoptr(spec_t) profile = spec_copy(spec);

	profile->graph = GRAPH_PROFILE;
	profile->stdio = true;
	return assembler_new(
		&(struct assembler_setup){ profile, NULL, spec->pairs, script_labeller });
}

/* Decodes in small steps of time and of bytes, as a live reader does. */
static struct snapshot *decode(struct pages *pages, const struct spec *spec, bool by_thread,
			       uint64_t *unreadable)
{
	struct tep_handle *tep = pages_formats();
	g_autoptr(assembler_t) assembler = profile_assembler(spec);
	struct decoder *decoder = decoder_new(tep, assembler, spec, spec->pairs, NULL, NULL);
	struct merger *merger =
		merger_new(&(struct merger_setup){ decoder, CPUS, pages_next, pages, by_thread });

	pages_rewind(pages);
	for (uint64_t horizon = 1000; horizon < UINT64_MAX / 2; horizon += horizon / 3)
		while (!merger_run(merger, horizon, PAGE_BYTES))
			continue;
	*unreadable = decoder_unreadable(decoder);
	merger_free(merger);
	decoder_free(decoder);
	tep_free(tep);
	return script_report(assembler);
}

/* Threads call, sleep and migrate at random. `truth` gets the same records in the order of time. */
static struct pages *simulate(GRand *random, struct assembler *truth)
{
	struct record open[THREADS + 1][8], record = { .time = 1 };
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
		} else if (depths[tid] < 5 && (!depths[tid] || g_rand_boolean(random))) {
			record.function = g_rand_int_range(random, 1, 4);
			record.depth = depths[tid]++;
			open[tid][record.depth] = record;
		} else {
			record.kind = RECORD_EXIT;
			record.depth = --depths[tid];
			record.function = open[tid][record.depth].function;
			record.duration = record.time - open[tid][record.depth].time;
		}
		pages_add_record(pages, &record);
		assembler_feed(truth, &record, 1);
	}
	return pages;
}

static void test_order(void)
{
	for (uint32_t seed = 0; seed < 16; seed++) {
		g_autoptr(spec_t) spec = script_spec(seed & 2 ? "nosleep-time" : "");
		g_autoptr(assembler_t) truth = assembler_new(
			&(struct assembler_setup){ spec, .labeller = script_labeller });
		g_autoptr(GRand) random = g_rand_new_with_seed(seed);
		struct pages *pages = simulate(random, truth);
		uint64_t unreadable;
		g_autoptr(snapshot_t) got = decode(pages, spec, seed & 1, &unreadable);
		g_autoptr(snapshot_t) wanted = script_report(truth);
		g_autofree char *got_paths = script_paths(got->graph),
				*paths = script_paths(wanted->graph);
		struct tally got_a = script_tally(got->graph, "a"),
			     a = script_tally(wanted->graph, "a");

		g_assert_cmpuint(a.count, >, 1000);
		g_assert_cmpstr(got_paths, ==, paths);
		g_assert_cmpmem(&got_a, sizeof(a), &a, sizeof(a));
		g_assert_cmpuint(got->graph->health.unmatched + unreadable, ==, 0);
		pages_free(pages);
	}
}

/* The sub-buffer after the loss begins with a time record, which libtraceevent overlooks. */
static void test_loss(void)
{
	g_autoptr(spec_t) spec = script_spec("");
	struct pages *pages = pages_new(CPUS);
	g_autoptr(snapshot_t) snapshot = NULL;
	uint64_t unreadable;

	pages_add_record(pages,
			 &(struct record){ RECORD_ENTRY, .tid = 1, .time = 10, .function = 1 });
	pages_add_loss(pages, 0, 77);
	pages_add_record(pages, &(struct record){ RECORD_EXIT, .tid = 1, .time = NS_PER_S,
						  .function = 1, .duration = 5 });
	snapshot = decode(pages, spec, true, &unreadable);
	g_assert_cmpuint(snapshot->graph->health.lost, ==, 77);
	g_assert_cmpuint(snapshot->graph->health.unmatched, ==, 2);
	g_assert_cmpuint(script_tally(snapshot->graph, "a").count, ==, 0);
	pages_free(pages);
}

static void test_clocks_disagree(void)
{
	g_autoptr(spec_t) spec = script_spec("");
	struct pages *pages = pages_new(CPUS);
	g_autoptr(snapshot_t) snapshot = NULL;
	uint64_t unreadable;

	pages_add_record(pages,
			 &(struct record){ RECORD_ENTRY, .tid = 1, .time = 10, .function = 1 });
	pages_add_record(pages, &(struct record){ RECORD_EXIT, .cpu = 1, .tid = 1, .time = 20,
						  .function = 1, .duration = -3 });
	snapshot = decode(pages, spec, false, &unreadable);
	g_assert_cmpuint(script_tally(snapshot->graph, "a").count, ==, 0);
	g_assert_cmpuint(snapshot->graph->health.unmatched, ==, 1);
	pages_free(pages);
}

static void test_bad_length(void)
{
	g_autoptr(spec_t) spec = script_spec("");
	struct pages *pages = pages_new(CPUS);
	g_autoptr(snapshot_t) snapshot = NULL;
	uint64_t unreadable;

	pages_add_record(pages,
			 &(struct record){ RECORD_ENTRY, .tid = 1, .time = 10, .function = 1 });
	pages_of(pages, 0)->data[10] = 0x7f;
	pages_add(pages, 1, 10, (uint32_t[]){ ID_EXIT, 1, 0 }, 12);
	snapshot = decode(pages, spec, false, &unreadable);
	g_assert_cmpuint(unreadable, ==, 2);
	g_assert_cmpuint(snapshot->graph->nodes->len, ==, 0);
	pages_free(pages);
}

static void test_pairs(void)
{
	static const struct record halves[] = {
		{ RECORD_BEGIN, .cpu = 0, .tid = 0, .time = 10, .duration = 5 },
		{ RECORD_BEGIN, .cpu = 1, .tid = 7, .time = 20, .duration = 6 },
		{ RECORD_END, .cpu = 2, .tid = 0, .time = 40, .duration = 6 },
		{ RECORD_END, .cpu = 3, .tid = 7, .time = 80, .duration = 5 },
	};
	g_autoptr(spec_t) spec = script_spec("");
	struct pages *pages = pages_new(CPUS);
	g_autoptr(snapshot_t) snapshot = NULL;
	uint64_t unreadable;

	list_add(&spec->pairs, "begin,end");
	list_add(&spec->pairs, "begin.key,end.key");
	for (size_t i = 0; i < G_N_ELEMENTS(halves); i++)
		pages_add_record(pages, &halves[i]);
	snapshot = decode(pages, spec, false, &unreadable);
	/* The idle tasks of two CPUs share an id, but no pair. */
	g_assert_cmpuint(snapshot_watch(snapshot, "begin,end")->total.sum, ==, 60);
	g_assert_cmpuint(snapshot_watch(snapshot, "begin,end")->health.in_flight, ==, 1);
	g_assert_cmpuint(snapshot_watch(snapshot, "begin.key,end.key")->total.sum, ==, 20 + 70);
	pages_free(pages);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/merger/order", test_order);
	g_test_add_func("/merger/loss", test_loss);
	g_test_add_func("/merger/clocks-disagree", test_clocks_disagree);
	g_test_add_func("/merger/bad-length", test_bad_length);
	g_test_add_func("/merger/pairs", test_pairs);
	return g_test_run();
}
