/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "model/calltree.h"
#include "model/columns.h"
#include "model/scribe.h"
#include "tests/unit/script.h"

struct example {
	const char *name, *settings, *script, *paths;
	uint64_t total, self; /* of a */
	uint64_t unmatched, in_flight;
};

static const struct example examples[] = {
	{ "plain", "", "a( 1 b( 10 ) 2 b( 20 ) )", "a:1 a/b:2", 33, 3 },
	{ "recursion", "", "a( 1 b( a( 10 a( 5 ) ) ) )", "a:1 a/b:1 a/b/a:1 a/b/a/a:1", 16, 16 },
	{ "recursion-in-flight", "", "a( 1 a( 10 )", "a/a:1", 10, 10, 0, 1 },
	{ "threads", "", "a( 1 @2 a( b( 4 @1 ) 2 @2 ) )", "a:2 a/b:1", 11, 5 },
	{ "six-seconds", "", "a( 6000000000 )", "a:1", 6000000000, 6000000000 },
	{ "interrupt", "", "a( 1 ^ c( 7 b( ) ) . 2 )", "a:1 a/^c:1 a/^c/b:1", 10, 3 },
	{ "noirqs", "noirqs", "a( 1 ^ c( 7 b( ) ) . 2 )", "a:1", 10, 3 },
	{ "roots", "graph-funcs=a", "z( b( ) a( b( 5 ) 1 ) ) b( )", "a:1 a/b:1", 6, 1 },
	{ "only", "trace-funcs=a trace-funcs=c", "a( b( 1 c( 5 ) ) )", "a:1 a/c:1", 6, 1 },
	{ "never", "notrace-funcs=b", "a( b( 1 c( 5 ) ) )", "a:1 a/c:1", 6, 1 },
	{ "pruned", "nograph-funcs=b", "a( b( 1 c( 5 ) ) c( 2 ) )", "a:1 a/c:1", 8, 6 },
	{ "depth", "graph-funcs=a depth=2", "z( a( b( c( 5 ) ) 1 ) )", "a:1 a/b:1", 6, 1 },
	{ "thresh", "thresh=10ns", "a( b( 9 ) c( 10 ) ) a( 3 )", "a:1 a/c:1", 19, 9 },
	{ "sleep", "", "a( 1 b( >2 100 >1 2 ) )", "a:1 a/b:1", 103, 1 },
	{ "nosleep", "nosleep-time", "a( 1 b( >2 100 >1 2 ) )", "a:1 a/b:1", 3, 1 },
	{ "lost-exit", "", "a( b( 5 ~) c( 1 ) )", "a:1 a/c:1", 6, 5, 1 },
	{ "lost-entry", "", "a( ~b( 5 ) 1 )", "a:1", 6, 6, 1 },
	{ "loss", "", "a( 5 ~) 1000 ~a( ! 5 ) a( 2 )", "a:1", 2, 2, 2 },
	{ "other-cpu", "cpu=1", "a( 5 )", "" },
};

static void test_example(const void *data)
{
	const struct example *example = data;
	g_autoptr(graph_t) graph = script_graph(example->settings, example->script);
	g_autofree char *paths = script_paths(graph);

	g_assert_cmpstr(paths, ==, example->paths);
	g_assert_cmpuint(script_tally(graph, "a").total, ==, example->total);
	g_assert_cmpuint(script_tally(graph, "a").self, ==, example->self);
	g_assert_cmpuint(graph->health.unmatched, ==, example->unmatched);
	g_assert_cmpuint(graph->health.in_flight, ==, example->in_flight);
}

static struct assembler *assembler_for(const struct spec *spec, bool lone_exits)
{
	return assembler_new(&(struct assembler_setup){
		spec, spec->functions, spec->pairs, script_labeller, .lone_exits = lone_exits });
}

static void test_lone_exits(void)
{
	g_autoptr(spec_t) spec = script_spec("");
	g_autoptr(assembler_t) assembler = assembler_for(spec, true);
	g_autoptr(snapshot_t) snapshot = NULL;

	script_play(assembler, "~a( 50 b( 7 ) b( 3 ) )");
	snapshot = script_report(assembler);
	g_assert_cmpuint(script_tally(snapshot->graph, "a").total, ==, 60);
	g_assert_cmpuint(script_tally(snapshot->graph, "a").self, ==, 50);
	g_assert_cmpuint(snapshot->graph->health.unmatched, ==, 0);
}

static void test_interrupt_before_an_exit(void)
{
	static const struct record records[] = {
		{ RECORD_ENTRY, .function = 1 },
		{ RECORD_ENTRY, CONTEXT_MASKED | CONTEXT_HARDIRQ, .function = 2 },
		{ RECORD_EXIT, CONTEXT_MASKED | CONTEXT_HARDIRQ, .function = 2, .duration = 4 },
		{ RECORD_EXIT, .function = 1, .duration = 9 },
	};
	g_autoptr(spec_t) spec = script_spec("");
	g_autoptr(assembler_t) assembler = assembler_for(spec, false);
	g_autoptr(snapshot_t) snapshot = NULL;

	assembler_feed(assembler, records, G_N_ELEMENTS(records));
	snapshot = script_report(assembler);
	g_assert_cmpuint(script_tally(snapshot->graph, "a").self, ==, 5);
	g_assert_cmpuint(snapshot->graph->health.unmatched, ==, 0);
}

static void test_net(void)
{
	/* A hook costs 10, of which 4 lie inside its call. a itself takes 100, b 20 and c 5. */
	g_autoptr(graph_t) graph = script_graph("depth=2", "a( 104 6 b( 24 6 c( 9 ) ) )");
	struct tally a = script_tally(graph, "a"), b = script_tally(graph, "b");

	graph->health.cost = 10;
	graph->health.floor = 4;
	g_assert_cmpuint(graph_net_total(graph, &a), ==, 125);
	g_assert_cmpuint(graph_net_self(graph, &a), ==, 100);
	g_assert_cmpuint(graph_net_self(graph, &b), ==, 25);
}

static void test_merge(void)
{
	g_autoptr(graph_t) first = script_graph("", "a( b( 5 ) )");
	g_autoptr(graph_t) second = script_graph("", "c( ) a( c( ) b( 2 ) )");
	g_autofree char *paths = NULL;

	graph_merge(first, second);
	paths = script_paths(first);
	g_assert_cmpstr(paths, ==, "a:2 a/b:2 a/c:1 c:1");
	g_assert_cmpuint(script_tally(first, "b").min, ==, 2);
	g_assert_cmpuint(script_tally(first, "b").max, ==, 5);
	g_assert_cmpuint(first->trace->lines->len, ==, 8);
}

static void test_threads_that_count(void)
{
	g_autoptr(spec_t) spec = script_spec("comm=good");
	g_autoptr(assembler_t) assembler = assembler_for(spec, false);
	g_autoptr(snapshot_t) snapshot = NULL;
	g_autofree char *paths = NULL;

	assembler_name_thread(assembler, 1, "good");
	assembler_fork_thread(assembler, 1, 2, true);
	assembler_fork_thread(assembler, 1, 3, false);
	assembler_admit_thread(assembler, 3, false);
	assembler_fork_thread(assembler, 3, 4, false);
	script_play(assembler, "a( ) @2 b( ) @3 c( ) @4 d( ) @5 e( )");
	snapshot = script_report(assembler);
	paths = script_paths(snapshot->graph);
	g_assert_cmpstr(paths, ==, "a:1 b:1");
}

static void test_watches(void)
{
	g_autoptr(spec_t) spec = script_spec("by=function");
	g_autoptr(assembler_t) assembler = NULL;
	g_autoptr(snapshot_t) snapshot = NULL;
	const struct watch *rest;

	spec->disjoint = true;
	list_add(&spec->functions, "a");
	list_add(&spec->functions, "*");
	assembler = assembler_for(spec, false);
	script_play(assembler, "a( 1 a( 2 b( 4 ) c( 8 ) ~b( ) ) ) c(");
	snapshot = script_report(assembler);
	rest = snapshot_watch(snapshot, "*");
	g_assert_cmpuint(snapshot_watch(snapshot, "a")->total.sum, ==, 14 + 15);
	g_assert_cmpuint(rest->total.sum, ==, 12);
	g_assert_cmpuint(rest->parts->len, ==, 2);
	g_assert_cmpuint(rest->health.unmatched, ==, 1);
	g_assert_cmpuint(rest->health.in_flight, ==, 1);
}

static void test_kept_calls(void)
{
	g_autoptr(graph_t) graph =
		script_graph("slow=10ns", "a( b( 3 ) ) a( b( 4 ) c( 20 ) ) a( 11 )");
	const struct call *slowest;

	g_assert_cmpuint(graph->calls->len, ==, 2);
	slowest = graph->calls->pdata[0];
	g_assert_cmpuint(slowest->duration, ==, 24);
	g_assert_cmpuint(slowest->time, ==, 3);
	g_assert_cmpuint(slowest->trace->lines->len, ==, 4);
	g_assert_cmpuint(graph->trace->lines->len, ==, 5);
	g_assert_cmpuint(script_tally(graph, "a").count, ==, 3);
}

static void test_long_kept_call(void)
{
	g_autoptr(GString) script = g_string_new("a( b(");
	g_autoptr(graph_t) graph = NULL;
	const GArray *lines;

	for (int i = 0; i < SCRIBE_CALL_LINES; i++)
		g_string_append(script, " c( )");
	graph = script_graph("slow=1ns", g_string_append(script, " ) d( 9 ) )")->str);
	lines = ((struct call *)graph->calls->pdata[0])->trace->lines;
	g_assert_cmpuint(lines->len, ==, 5);
	g_assert_cmpstr(g_array_index(lines, struct line, 3).function, ==, "d");
}

static void ignore_line(G_GNUC_UNUSED void *data, G_GNUC_UNUSED const struct line *line)
{
}

/* More paths, lines and threads than it keeps: the counts must stay exact. */
static void test_bounds(const void *streams)
{
	g_autoptr(spec_t) spec = script_spec(streams ? "stdio" : "");
	g_autoptr(assembler_t) assembler = assembler_new(&(struct assembler_setup){
		spec, .labeller = script_labeller, .sink = &(struct line_sink){ ignore_line } });
	g_autoptr(snapshot_t) snapshot = NULL;
	const unsigned int rounds = CALLTREE_MAX_NODES;

	for (unsigned int i = 0; i < rounds; i++) {
		uint64_t path[] = { 100 + i % 300, 1000 + i / 300, 1, 1 };

		for (int step = 0; step < 8; step++) {
			int depth = step < 4 ? step : 7 - step;
			struct record record = { step < 4 ? RECORD_ENTRY : RECORD_EXIT,
						 .depth = depth, .tid = i + 1,
						 .function = path[depth],
						 .duration = 40 - 10 * depth };

			assembler_feed(assembler, &record, 1);
		}
		assembler_end_thread(assembler, i + 1);
	}
	snapshot = script_report(assembler);
	g_assert_cmpuint(snapshot->graph->nodes->len, ==,
			 streams ? CALLTREE_FEW_NODES : CALLTREE_MAX_NODES);
	g_assert_cmpuint(snapshot->graph->trace->lines->len, ==, TRACE_RECENT_LINES);
	g_assert_cmpuint(script_tally(snapshot->graph, "a").count, ==, 2 * rounds);
	g_assert_cmpuint(script_tally(snapshot->graph, "a").total, ==, 20 * rounds);
	g_assert_cmpuint(list_length(snapshot->graph->health.notes), ==, !streams);
}

static void test_columns(void)
{
	g_autoptr(graph_t) graph = script_graph("", "a( 10 b( 15 ) b( 15 ) )");
	g_autoptr(GPtrArray) rows = columns_sort(graph, column_find("count", NULL));
	struct column_scale scale = column_scale_of(graph);
	struct tally b = script_tally(graph, "b");
	g_autoptr(GError) error = NULL;

	g_assert_cmpstr(((struct graph_function *)rows->pdata[0])->name, ==, "b");
	g_assert_cmpuint(column_find("share", NULL)->value(&scale, &b), ==, 7500);
	g_assert_cmpuint(column_find("rate", NULL)->value(&scale, &b), ==, 200);
	g_assert_null(columns_parse("total,slef", &error));
	g_assert_error(error, FNTOP_ERROR, ERROR_USAGE);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
		g_autofree char *path = g_strconcat("/assembler/", examples[i].name, NULL);

		g_test_add_data_func(path, &examples[i], test_example);
	}
	g_test_add_func("/assembler/interrupt-before-an-exit", test_interrupt_before_an_exit);
	g_test_add_func("/assembler/lone-exits", test_lone_exits);
	g_test_add_func("/assembler/threads-that-count", test_threads_that_count);
	g_test_add_func("/assembler/watches", test_watches);
	g_test_add_func("/assembler/kept-calls", test_kept_calls);
	g_test_add_func("/assembler/long-kept-call", test_long_kept_call);
	g_test_add_data_func("/assembler/bounds", NULL, test_bounds);
	g_test_add_data_func("/assembler/bounds-of-a-stream", "", test_bounds);
	g_test_add_func("/graph/net", test_net);
	g_test_add_func("/graph/merge", test_merge);
	g_test_add_func("/graph/columns", test_columns);
	return g_test_run();
}
