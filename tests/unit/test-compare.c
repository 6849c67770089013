/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Differences between results, and their sums. */
#include "export/export.h"
#include "model/diff.h"
#include "model/merge.h"
#include "model/scribe.h"
#include "tests/unit/samples.h"

static struct snapshot *run_of(const char *host, uint64_t start_s, uint64_t elapsed_s)
{
	g_autoptr(spec_t) spec = spec_new();
	struct snapshot *snapshot = snapshot_new(spec);

	g_free(snapshot->host);
	snapshot->host = g_strdup(host);
	snapshot->started = (int64_t)start_s * G_USEC_PER_SEC;
	snapshot->elapsed = elapsed_s * NS_PER_S;
	snapshot->graph = graph_new();
	snapshot->graph->elapsed = snapshot->elapsed;
	return snapshot;
}

/* Both to a watch and to a profile row of that name. */
static struct watch *add_calls(struct snapshot *snapshot, const char *name, uint64_t count,
			       uint64_t ns)
{
	struct graph_function row = { g_strdup(name), { count, count * ns, count * ns } };
	struct watch *watch = watch_new(name);

	watch->elapsed = snapshot->elapsed;
	while (count--)
		histogram_add(&watch->total, ns);
	g_ptr_array_add(snapshot->watches, watch);
	g_array_append_val(snapshot->graph->functions, row);
	return watch;
}

static void assert_changes(GArray *changes, const char *expected)
{
	g_autoptr(GString) text = g_string_new(NULL);

	for (unsigned int i = 0; i < changes->len; i++) {
		const struct change *change = &g_array_index(changes, struct change, i);

		g_string_append_printf(text, "%s %ld %ld;", change->name, change->total,
				       change->mean);
	}
	g_assert_cmpstr(text->str, ==, expected);
	g_array_unref(changes);
}

static void test_order(void)
{
	const char *expected = "faster -5000 -500;gone -700 0;slower 400 40;new 30 0;same 0 0;";
	g_autoptr(snapshot_t) old = run_of("a", 1, 1);
	g_autoptr(snapshot_t) new = run_of("a", 9, 1);
	g_autoptr(GString) text = g_string_new(NULL);

	add_calls(old, "same", 1, 90000);
	add_calls(old, "slower", 10, 10);
	add_calls(old, "gone", 7, 100);
	add_calls(old, "faster", 10, 600);
	add_calls(new, "new", 3, 10);
	add_calls(new, "faster", 10, 100);
	add_calls(new, "slower", 10, 50);
	add_calls(new, "same", 1, 90000);
	assert_changes(diff_watches(old, new), expected);
	assert_changes(diff_functions(old, new), expected);

	diff_text_write(text, old, new);
	g_assert_true(g_regex_match_simple(
		"\n +-5[.0]*us +-83.3% +6[.0]*us +1[.0]*us +-500ns +-83.3% +600ns +100ns +10 +10 +faster\n",
		text->str, 0, 0));
	g_assert_true(g_regex_match_simple("500ns - +1[.0]*us old +10 \\| -{40}\n +new +0 \\|\n",
					   text->str, 0, 0));
}

/* A mark at 10 s, and a run of `seconds` whose totals have counted for `counted`. */
static void assert_since(uint64_t seconds, uint64_t counted, const char *changes)
{
	g_autoptr(snapshot_t) mark = run_of("a", 1, 10);
	g_autoptr(snapshot_t) later = run_of("a", 1, seconds);
	g_autoptr(snapshot_t) since = NULL;

	add_calls(mark, "f", 10, 100);
	add_calls(later, "f", 25, 100)->elapsed = later->graph->elapsed = counted * NS_PER_S;
	since = diff_since(mark, later);
	assert_changes(diff_watches(mark, since), changes);
	assert_changes(diff_functions(mark, since), changes);
}

static void test_since(void)
{
	assert_since(15, 15, "f 500 0;");
}

/* Totals that have restarted do not hold the mark, even once they have outgrown it. */
static void test_since_restart(void)
{
	assert_since(40, 29, "f 1500 0;");
}

static void test_merge_machines(void)
{
	g_autoptr(snapshot_t) sum = run_of("a", 100, 10);
	g_autoptr(snapshot_t) other = run_of("b", 200, 12);
	g_autoptr(snapshot_t) before = snapshot_new(sum->spec);
	struct watch *watch = add_calls(sum, "f", 10, 100);

	watch->by = g_strdup("comm");
	histogram_merge(&watch_part(watch, "cat", NULL)->histogram, &watch->total);
	add_calls(other, "f", 5, 900)->health.lost = 3;
	add_calls(other, "g", 1, 1);
	snapshot_adopt(before, sum);
	snapshot_merge(sum, other);

	g_assert_cmpuint(snapshot_watch(before, "f")->total.sum, ==, 1000);
	watch = snapshot_watch(sum, "f");
	g_assert_cmpstr(sum->host, ==, "a, b");
	g_assert_cmpuint(sum->watches->len, ==, 2);
	g_assert_cmpuint(watch->total.sum, ==, 5500);
	g_assert_cmpuint(watch->health.lost, ==, 3);
	g_assert_cmpuint(watch->elapsed, ==, 12 * NS_PER_S);
	g_assert_cmpuint(watch->parts->len, ==, 0);
	g_assert_cmpuint(g_array_index(sum->graph->functions, struct graph_function, 0).tally.count,
			 ==, 15);
}

static void test_merge_rotated(void)
{
	g_autoptr(snapshot_t) sum = run_of("a", 100, 10);

	add_calls(sum, "f", 1, 1);
	for (uint64_t start = 110; start < 140; start += 10) {
		g_autoptr(snapshot_t) next = run_of("a", start, 10);

		add_calls(next, "f", 1, 1);
		snapshot_merge(sum, next);
	}
	g_assert_cmpuint(snapshot_watch(sum, "f")->elapsed, ==, 40 * NS_PER_S);
	g_assert_cmpuint(sum->graph->elapsed, ==, 40 * NS_PER_S);
}

static void test_merge_is_bounded(void)
{
	const struct sample_size size = { 1, .calls = 30, 3, 3, TRACE_RECENT_LINES / 2 };
	g_autoptr(snapshot_t) sum = random_snapshot(0, &size, false);

	for (uint32_t seed = 1; seed < 10; seed++) {
		g_autoptr(snapshot_t) next = random_snapshot(seed, &size, false);

		snapshot_merge(sum, next);
	}
	g_assert_cmpuint(sum->graph->trace->lines->len, ==, TRACE_RECENT_LINES);
	g_assert_cmpuint(sum->graph->calls->len, <, 100);
	g_assert_cmpuint(((struct watch *)sum->watches->pdata[0])->calls->len, <, 100);
}

static void test_select(void)
{
	g_autoptr(snapshot_t) saved = run_of("a", 1, 1);
	g_autoptr(snapshot_t) selected = NULL;
	g_autoptr(spec_t) spec = spec_new();
	g_autoptr(GError) error = NULL;

	add_calls(saved, "vfs_read", 1, 1);
	add_calls(saved, "ksys_read", 1, 1);
	list_add(&spec->functions, "vfs_*");
	spec->bucket_range = 500;
	spec->stdio = true;
	selected = snapshot_select(saved, spec, NULL);
	g_assert_cmpuint(selected->watches->len, ==, 1);
	g_assert_cmpuint(selected->spec->bucket_range, ==, 500);
	g_assert_null(selected->graph);

	spec->comm = g_strdup("cat");
	g_assert_null(snapshot_select(saved, spec, &error));
	g_assert_nonnull(strstr(error->message, "\"comm\" cannot change"));
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/compare/order", test_order);
	g_test_add_func("/compare/since", test_since);
	g_test_add_func("/compare/since-restart", test_since_restart);
	g_test_add_func("/compare/merge-machines", test_merge_machines);
	g_test_add_func("/compare/merge-rotated", test_merge_rotated);
	g_test_add_func("/compare/merge-is-bounded", test_merge_is_bounded);
	g_test_add_func("/compare/select", test_select);
	return g_test_run();
}
