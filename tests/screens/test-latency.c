/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The picker, the latency screen and its panes. */
#include "stage.h"

static void test_picker_ranks(void)
{
	g_autoptr(stage_t) stage = stage_new(UI_PICKER, "");

	assert_shows(stage, "block +pair +Block I/O");
	stage_keys(stage, "vfs_read");
	assert_shows(stage, "^>vfs_read +ssize_t vfs_read.*\n vfs_readv");
	stage_keys(stage, "Ctrl-U vfsread");
	assert_shows(stage, "^>vfs_read (.*\n){2} very_fast_spread");
	stage_keys(stage, "Ctrl-U read");
	assert_shows(stage, "^>__x64_sys_read +syscall");
	stage_keys(stage, "Ctrl-U fsync");
	assert_shows(stage, "ext4_sync_file +\\[ext4\\]");
	stage_keys(stage, "Ctrl-U once Space xfs");
	assert_shows(stage, " 1 name$");
	stage_keys(stage, "Ctrl-U *_?e*d");
	assert_shows(stage, " 2 names$");
	stage_keys(stage, "Ctrl-U vfs_[w]*");
	assert_shows(stage, " 1 name$");
	stage_keys(stage, "Ctrl-U acpi_s");
	assert_shows(stage, "^>ACPI_Sleep");
	g_assert_cmpuint(stage->applies, ==, 0);
}

static void test_picker_adds(void)
{
	g_autoptr(stage_t) stage = stage_new(UI_PICKER, "");

	stage_keys(stage, "vfs_read Enter a vfs_*");
	assert_shows(stage, " 3 names$");
	stage_keys(stage, "Enter a libc:malloc Enter a init_once Down Enter a block Enter");
	g_assert_cmpstrv(stage->spec->functions, ((char *[]){ "vfs_read", "vfs_*", "libc:malloc",
							      "init_once:mod:xfs", NULL }));
	g_assert_cmpstrv(stage->spec->pairs, ((char *[]){ "block", NULL }));
	assert_shows(stage, "^>block ");
	assert_shows(stage, "100.0% matched");
	stage_keys(stage, "Delete");
	g_assert_null(stage->spec->pairs);
}

static void test_picker_suggests_partner(void)
{
	g_autoptr(stage_t) stage = stage_new(UI_PICKER, "");

	stage_keys(stage, "sys_enter_read Enter");
	assert_shows(stage, "From syscalls:sys_enter_read to:");
	stage_keys(stage, "Enter a rq_issue Enter");
	assert_shows(stage, "^>block +pair.*\n block:block_rq_complete");
	g_assert_cmpstr(stage->spec->pairs[0], ==,
			"syscalls:sys_enter_read,syscalls:sys_exit_read");
}

static void test_picker_finds_busy(void)
{
	g_autoptr(stage_t) stage = stage_new(UI_PICKER, "");
	g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);

	stage_keys(stage, "vfs_ Ctrl-R");
	g_assert_true(list_has(stage->counted, "vfs_write"));
	g_hash_table_insert(counts, "vfs_write", GSIZE_TO_POINTER(700));
	g_hash_table_insert(counts, "vfs_read", GSIZE_TO_POINTER(30));
	ui_set_activity(stage->ui, counts, NULL);
	assert_shows(stage, "^>vfs_write +700.*\n vfs_read +30");
}

static void test_picker_lists_callees(void)
{
	g_autoptr(stage_t) stage = stage_new(UI_PICKER, "");

	stage_keys(stage, "do_fsync Ctrl-T");
	assert_shows(stage, "Seen under do_fsync(.*\n)+>do_fsync.*\n ext4_sync_file");
	stage_keys(stage, "Down Enter");
	g_assert_cmpstr(stage->spec->functions[0], ==, "ext4_sync_file:mod:ext4");
	g_assert_cmpint(stage->spec->graph, ==, GRAPH_OFF);
	stage_keys(stage, "a do_fsync Ctrl-T Tab");
	g_assert_cmpint(stage->spec->graph, ==, GRAPH_OFF);
}

static void test_refusal_keeps_measuring(void)
{
	g_autoptr(stage_t) stage = stage_new(UI_LATENCY, "functions=vfs_read");

	stage_keys(stage, "a refused Enter");
	assert_shows(stage, "Watch: refused(.*\n)+ Error: that cannot be hooked");
	stage_keys(stage, "Ctrl-U vfs_write Enter");
	g_assert_cmpstrv(stage->spec->functions, ((char *[]){ "vfs_read", "vfs_write", NULL }));
}

static void test_histogram(void)
{
	g_autoptr(stage_t) stage = stage_new(UI_LATENCY, "functions=vfs_read");

	assert_shows(stage, "^>vfs_read +108 +1080 +30.us +5ms +5ms +▇{10}");
	assert_shows(stage, "p90 30.us +p99.9 5ms");
	assert_shows(stage, "256us - 512us +950 +88.0% █+ p50-p90$");
	assert_shows(stage, "^> 4.1ms - 8.19ms +50 +4.6% █+. +p99-p99.9$");
	assert_shows(stage, "exact: 0 lost.*45ns");
	stage_keys(stage, "v");
	assert_shows(stage, "last interval(.*\n)+.*256us - 512us +95 ");
	assert_shows(stage, "1.02ms - 2.05ms +0$");
	stage_keys(stage, "z");
	assert_hides(stage, "1.02ms - 2.05ms");
	stage_keys(stage, "u");
	assert_shows(stage, "262us - 524us +95 ");
}

static void test_rebucket_and_zoom(void)
{
	g_autoptr(stage_t) stage = stage_new(UI_LATENCY, "functions=vfs_read");
	unsigned int applies = stage->applies;

	stage_keys(stage, "+");
	assert_shows(stage, "zoomed(.*\n)+.*4.915ms - 5.177ms +50 ");
	stage_keys(stage, "+ +");
	assert_shows(stage, "one stored bucket");
	stage_keys(stage, "Esc - -");
	assert_shows(stage, "^> 4.1ms - 8.19ms +50 ");
	g_assert_cmpuint(stage->applies, ==, applies);
	stage_keys(stage, "o /bucket-range Enter Enter 32 Enter Esc Esc");
	g_assert_cmpuint(stage->spec->bucket_range, ==, 32000);
	assert_shows(stage, "286.7us - 319.5us +950 (.*\n)+.* - \\.\\.\\. +50 ");
	stage_keys(stage, "o /max-lat Enter Enter 1 Enter");
	assert_shows(stage, "Error: max-latency must be");
	g_assert_cmpuint(stage->spec->max_latency, ==, 0);
}

static void test_heat_map(void)
{
	g_autoptr(stage_t) stage = stage_new(UI_LATENCY, "functions=vfs_read");

	stage_keys(stage, "t");
	assert_shows(stage, "4.19ms │░{10}$(.*\n)+ +262us │█{10}$");
}

static void test_breakdown(void)
{
	g_autoptr(stage_t) stage = stage_new(UI_LATENCY, "functions=vfs_write functions=vfs_read");

	stage_keys(stage, "Down b");
	assert_shows(stage, "count +An argument");
	stage_keys(stage, "Enter");
	g_assert_cmpstr(stage->spec->focus, ==, "vfs_read");
	assert_shows(stage, "^>reader +950 (.*\n)+ other +80 (.*\n)+.*totals restart");
	stage_keys(stage, "Enter");
	g_assert_cmpstr(stage->spec->where[0], ==, "comm == reader");
	assert_shows(stage, "vfs_read where comm == reader");
	stage_keys(stage, "b count>5 Enter");
	g_assert_cmpstr(stage->spec->where[1], ==, "count>5");
	stage_keys(stage, "Esc Esc");
	g_assert_null(stage->spec->where);
	g_assert_cmpstr(stage->spec->by, ==, "comm");
	stage_keys(stage, "b End Enter");
	g_assert_null(stage->spec->by);
}

static void test_waits(void)
{
	g_autoptr(stage_t) stage = stage_new(UI_LATENCY, "functions=vfs_read");

	stage_keys(stage, "w");
	assert_shows(stage, "I/O wait +401ms +75.0% █+");
	assert_shows(stage, "^>folio_wait_bit < filemap_read +I/O wait +50 +401ms");
	assert_shows(stage, "0 __schedule");
	stage_keys(stage, "w");
	g_assert_false(stage->spec->off_cpu);
}

static void test_kept_calls(void)
{
	g_autoptr(stage_t) stage = stage_new(UI_LATENCY, "functions=vfs_read");

	stage_keys(stage, "Enter");
	assert_shows(stage, "Calls of vfs_read, 4.1ms - 8.19ms");
	assert_shows(stage, "vfs_read\\(fd=3, count=4096\\) = -5 \\[EIO\\]\n +0 ksys_read");
	assert_hides(stage, "reader");
	stage_keys(stage, "a");
	assert_shows(stage, "300us .* reader");
	stage_keys(stage, "E");
	assert_hides(stage, "reader");
	stage_keys(stage, "Esc");
	assert_shows(stage, "\\[1 Latency\\]");
}

static void test_baseline(void)
{
	g_autoptr(stage_t) stage = stage_new(UI_LATENCY, "functions=vfs_read");

	stage_keys(stage, "m");
	stage_pass(stage, 5);
	stage_keys(stage, "d");
	assert_shows(stage, "^>vfs_read +1080 +540 +496us +496us .* -268ms");
	assert_shows(stage, "was +88.0% ░+\n +now +88.0% █+");
}

static void test_silent_watch(void)
{
	g_autoptr(stage_t) stage = stage_new(UI_LATENCY, "functions=idle");

	assert_shows(stage, "No call has ended yet \\(all tasks\\)(.*\n)+.*inlined");
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/screens/picker/ranks", test_picker_ranks);
	g_test_add_func("/screens/picker/adds", test_picker_adds);
	g_test_add_func("/screens/picker/suggests-partner", test_picker_suggests_partner);
	g_test_add_func("/screens/picker/finds-busy", test_picker_finds_busy);
	g_test_add_func("/screens/picker/lists-callees", test_picker_lists_callees);
	g_test_add_func("/screens/picker/refusal", test_refusal_keeps_measuring);
	g_test_add_func("/screens/latency/histogram", test_histogram);
	g_test_add_func("/screens/latency/rebucket-and-zoom", test_rebucket_and_zoom);
	g_test_add_func("/screens/latency/heat-map", test_heat_map);
	g_test_add_func("/screens/latency/breakdown", test_breakdown);
	g_test_add_func("/screens/latency/waits", test_waits);
	g_test_add_func("/screens/latency/kept-calls", test_kept_calls);
	g_test_add_func("/screens/latency/baseline", test_baseline);
	g_test_add_func("/screens/latency/silent-watch", test_silent_watch);
	return g_test_run();
}
