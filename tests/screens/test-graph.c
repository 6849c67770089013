/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The profile in its four shapes, the trace, and kept calls with their trees. */
#include "stage.h"
#include "ui/views/views.h"

#define PROFILE "graph=profile graph-funcs=do_fsync"
#define TRACE "graph=trace graph-funcs=do_fsync"

static void test_table(void)
{
	g_autoptr(stage_t) stage = stage_new(UI_PROFILE, PROFILE);

	assert_shows(stage, "Functions under do_fsync +the tracer is about 1% of Total");
	assert_shows(stage, "Total +▼Net +Self +Avg +Max +Count +Share");
	assert_shows(stage, "^>do_fsync +40ms +39.6ms +2ms +200us +2.1ms +200 +100.0%");
	assert_shows(stage, "Min 100us +Calls/s 20 ");
	stage_click(stage, "Count");
	assert_shows(stage, "^>_raw_spin_lock .* 400 ");
	stage_keys(stage, "I");
	assert_shows(stage, "▲Count.*\n>.* 10 ");
	stage_keys(stage, "\\sync Enter");
	assert_shows(stage, "Share.*\n>.*sync.*\n .*sync.*\n\n");
	stage_keys(stage, "Esc o /fields Enter Enter min,rate Enter Esc Esc");
	assert_shows(stage, "Function +Min +Calls/s$");
	stage->width = 200;
	stage_keys(stage, "o /fields Enter Delete Esc Esc");
	assert_shows(stage,
		     "Total +Net +Self +NetSelf +Avg +Min +Max +.Count +Share +Calls/s +Tracer");
}

static void test_tree(void)
{
	g_autoptr(stage_t) stage = stage_new(UI_PROFILE, PROFILE);

	stage_keys(stage, "t c");
	assert_shows(stage, "^>\\+ do_fsync.*\n\n");
	stage_keys(stage, "l l");
	assert_shows(stage, "^> +[-+] jbd2_log_wait_commit \\[jbd2\\] +20ms");
	stage_keys(stage, "Home e");
	assert_shows(stage, "handle_irq \\(interrupt\\)");
	stage_keys(stage, "c /handle Enter");
	assert_shows(stage, "^> +handle_irq");
	stage_keys(stage, "Esc \\commit Enter");
	assert_shows(stage, "do_fsync.*\n.*ext4_sync_file.*\n.*jbd2_log_wait_commit.*\n\n");
}

static void test_folds_outlast_snapshots(void)
{
	g_autoptr(stage_t) stage = stage_new(UI_PROFILE, PROFILE);

	stage_keys(stage, "t e - +");
	assert_shows(stage, "^ +- file_write_and_wait .*\n +_raw_spin_lock ");
	stage_keys(stage, "c +");
	assert_shows(stage, "^>- do_fsync .*\n +\\+ ext4_sync_file .*\n +_raw_spin_lock .*\n\n");
	stage_keys(stage, "/spin Enter");
	assert_shows(stage, "^> {8}_raw_spin_lock +600us");
	assert_hides(stage, "handle_irq");
	stage_keys(stage, "n");
	assert_shows(stage, "^> {4}_raw_spin_lock +400us");
}

/* Rows are made as the tree unfolds, and again from each snapshot. */
static void test_every_path_can_be_reached(void)
{
	g_autoptr(spec_t) spec = sample_spec(PROFILE);
	g_autoptr(snapshot_t) snapshot = sample_snapshot(spec, 1);
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	g_autoptr(stage_t) stage = NULL;
	const struct sheet *sheet;

	sample_add_thicket(snapshot, 50, 2);
	stage = stage_new_of(snapshot);
	stage_keys(stage, "2 t");
	g_assert_cmpuint(ui_sheet(stage->ui, VIEW_TREE)->rows->len, <,
			 snapshot->graph->nodes->len / 2);
	stage_keys(stage, "e");
	ui_set_snapshot(stage->ui, snapshot);
	sheet = ui_sheet(stage->ui, VIEW_TREE);
	for (int i = 0; sheet_at(sheet, i); i++) {
		const struct row *row = sheet_at(sheet, i);
		const struct graph_node *nodes =
			(const struct graph_node *)snapshot->graph->nodes->data;

		g_assert_true(g_hash_table_add(seen, (void *)row->item));
		g_assert_cmpuint(nodes[tree_node(stage->ui, row)].parent, ==,
				 row->parent == ROW_NONE ?
					 NODE_NONE :
					 tree_node(stage->ui, sheet_row(sheet, row->parent)));
	}
	g_assert_cmpuint(g_hash_table_size(seen), ==, snapshot->graph->nodes->len);
}

/* With few names, paths join, part and recur. */
static void test_callers_add_up(void)
{
	g_autoptr(spec_t) spec = sample_spec(PROFILE);
	g_autoptr(snapshot_t) snapshot = sample_snapshot(spec, 1);
	g_autoptr(stage_t) stage = NULL;
	const struct sheet *sheet;
	struct tally whole;

	sample_add_thicket(snapshot, 5, 2);
	stage = stage_new_of(snapshot);
	stage_keys(stage, "2 /some_function Enter");
	whole = *(const struct tally *)sheet_current(ui_sheet(stage->ui, VIEW_PROFILE))->item;
	stage_keys(stage, "Enter");
	sheet = ui_sheet(stage->ui, VIEW_CALLERS);
	g_assert_cmpuint(whole.total, <, whole.sum);
	g_assert_cmpmem(sheet_row(sheet, 0)->item, sizeof(whole), &whole, sizeof(whole));
	for (uint32_t i = 0; i < sheet->rows->len; i++) {
		const struct row *row = sheet_row(sheet, i);
		g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
		uint64_t count = 0;

		for (uint32_t n = row->child; n != ROW_NONE; n = sheet_row(sheet, n)->sibling) {
			count += ((const struct tally *)sheet_row(sheet, n)->item)->count;
			g_assert_true(g_hash_table_add(names, (char *)sheet_row(sheet, n)->name));
		}
		if (!g_str_equal(row->name, "do_fsync"))
			g_assert_cmpuint(count, ==, ((const struct tally *)row->item)->count);
	}
}

static void test_callers(void)
{
	g_autoptr(stage_t) stage = stage_new(UI_PROFILE, PROFILE);

	stage_keys(stage, "/spin Enter Enter");
	assert_shows(stage, "^>- _raw_spin_lock +1ms.*\n +- file_write_and_wait +600us");
	assert_shows(stage, "^ {5}do_fsync +400us");
	stage_keys(stage, "Esc");
	assert_shows(stage, "Functions under");
}

static void test_flame(void)
{
	g_autoptr(stage_t) stage = stage_new(UI_PROFILE, PROFILE);

	stage_keys(stage, "t t");
	assert_shows(stage,
		     "^>do_fsync─{71}\n.*│ext4_sync_file.*\n.*│file_write_and_wait +│jbd2_log");
	stage_keys(stage, "Down Down Left");
	assert_shows(stage, "file_write_and_wait  13.6ms in 200 calls, 34.0% of all");
	stage_click(stage, "jbd2_log");
	stage_keys(stage, "Enter");
	assert_shows(stage, "zoomed.*\n>jbd2_log_wait_commit \\[jbd2\\]─{52}$");
}

static void test_walk_down_and_back(void)
{
	g_autoptr(stage_t) stage = stage_new(UI_LATENCY, "functions=do_fsync");

	stage_keys(stage, "g Down g");
	g_assert_cmpstr(stage->spec->roots[0], ==, "ext4_sync_file:mod:ext4");
	assert_shows(stage, "profile restarts");
	stage_keys(stage, "L R");
	g_assert_true(stage->spec->light && stage->spec->generation == 1);
	stage_keys(stage, "Esc");
	g_assert_cmpstr(stage->spec->roots[0], ==, "do_fsync");
	stage_keys(stage, "/spin Enter Esc h");
	assert_shows(stage, "\\[1 Latency\\](.*\n)+>_raw_spin_lock");
	assert_shows(stage, "a graph lengthens calls");
	stage_keys(stage, "2 Esc");
	g_assert_cmpint(stage->spec->graph, ==, GRAPH_OFF);
	assert_shows(stage, "\\[1 Latency\\]");
}

static void test_screens_start_nothing(void)
{
	g_autoptr(stage_t) stage = stage_new(UI_LATENCY, "functions=vfs_read");

	stage_keys(stage, "2 3 4 Tab Tab Shift-Tab Shift-Tab");
	assert_shows(stage, "\\[4 Trace\\](.*\n)+.*No graph is being traced");
	stage_keys(stage, "Enter");
	assert_shows(stage, "every function in every task.*\\(y/n\\)");
	stage_keys(stage, "Enter");
	g_assert_cmpuint(stage->applies, ==, 0);
	stage_keys(stage, "Enter y");
	g_assert_cmpint(stage->spec->graph, ==, GRAPH_TRACE);
	stage_keys(stage, "Delete");
	g_assert_cmpint(stage->spec->graph, ==, GRAPH_OFF);
}

static void test_trace_follows(void)
{
	g_autoptr(stage_t) stage = stage_new(UI_TRACE, TRACE);
	g_autofree char *held = NULL;

	assert_shows(stage, "^> 0  writer-42 +#  2.1ms +│ }$");
	assert_shows(
		stage,
		"# +2ms +│ +jbd2_log_wait_commit \\[jbd2\\]\\(\\) \\{\n.*irq │ +handle_irq\\(\\);");
	stage_keys(stage, "PgUp");
	assert_shows(stage, "Held");
	held = g_strdup(strchr(stage->screen, '\n'));
	stage_pass(stage, 200);
	g_assert_cmpstr(strchr(stage_screen(stage), '\n'), ==, held);
	stage_keys(stage, "f A V");
	assert_shows(stage, "do_fsync\\(fd=3\\) \\{(.*\n)+>.*} = -5 \\[EIO\\]");
	assert_hides(stage, "Held");
}

/* While it follows, only the newest of these 16,384 lines are listed. */
static void test_keys_reach_the_oldest_line(void)
{
	static const char *const ways[] = { "Home", "/do_fsync Enter Home", "Up Home" };

	for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
		g_autoptr(stage_t) stage = stage_new(UI_TRACE, TRACE);
		const struct sheet *sheet = &stage->ui->sheets[VIEW_TRACE];

		stage_pass(stage, 120);
		assert_shows(stage, "^>.* 2.1ms +│ }\n exact");
		stage_keys(stage, ways[i]);
		assert_shows(stage, "Held.*\n>");
		g_assert_cmpuint(sheet->order->len, ==, 16384);
		g_assert_cmpuint(
			sheet_current(sheet)->id, ==,
			g_array_index(stage->ui->trace.trace->lines, struct line, 0).serial);
	}
}

static void test_trace_folds(void)
{
	g_autoptr(stage_t) stage = stage_new(UI_TRACE, TRACE);

	stage_keys(stage, "c");
	assert_shows(stage,
		     "100us +│ do_fsync\\(\\) \\{...\\}\n>.*2.1ms +│ do_fsync\\(\\) \\{...\\}");
	stage_keys(stage, "l l");
	assert_shows(stage, "^>.*jbd2_log_wait_commit.*\\{...\\}");
	stage_keys(stage, "Enter");
	assert_shows(stage, "handle_irq");
	stage_keys(stage, "e Home /commit Enter");
	assert_shows(stage, "^>.*jbd2_log_wait_commit");
}

static void test_loss_is_marked(void)
{
	g_autoptr(stage_t) stage = stage_new(UI_TRACE, TRACE);
	g_autoptr(snapshot_t) snapshot = sample_snapshot(stage->spec, 1);

	snapshot->graph->health.lost = 77;
	trace_append(snapshot->graph->trace,
		     &(struct line){ 1000, .duration = 77, .kind = LINE_LOSS });
	trace_append(snapshot->graph->trace,
		     &(struct line){ 1001, .task = "sh", .text = HOSTILE_NAME, .tid = 7,
				     .kind = LINE_SWITCH });
	ui_set_snapshot(stage->ui, snapshot);
	assert_shows(stage, "77 records were lost here.*\n.*\\*sh-7 .*leaves the CPU to \\\\x1b");
	assert_shows(stage, "INCOMPLETE: 77 lost");
}

static void test_slow_against_fast(void)
{
	g_autoptr(stage_t) stage = stage_new(UI_LATENCY, "functions=do_fsync");

	stage_keys(stage, "Enter d");
	assert_shows(stage, "10 slow calls, from 2.1ms up, against [0-9]+ fast ones");
	assert_shows(stage, "jbd2_log_wait_commit \\[jbd2\\] +\\+2ms +2ms +- +only in slow");
	assert_shows(stage, "file_write_and_wait +\\+0ns +68us +68us");
	stage_keys(stage, "Esc Enter");
	assert_shows(stage, "2.1ms in writer \\(42\\)(.*\n)+.*ext4_sync_file");
	stage_keys(stage, "Esc Esc");
	g_assert_cmpint(stage->spec->graph, ==, GRAPH_OFF);
	assert_shows(stage, "Calls of do_fsync");
}

/* Where a long call was kept without its deepest level, that level must not look absent. */
static void test_cut_trees_are_not_compared(void)
{
	g_autoptr(stage_t) stage = stage_new(UI_CALLS, PROFILE " keep=yes");
	g_autoptr(snapshot_t) snapshot = sample_snapshot(stage->spec, 1);
	GArray *lines = ((struct call *)snapshot->graph->calls->pdata[0])->trace->lines;

	for (unsigned int i = lines->len; i--;)
		if (g_array_index(lines, struct line, i).depth > 2)
			g_array_remove_index(lines, i);
	ui_set_snapshot(stage->ui, snapshot);
	ui_key(stage->ui, "d");
	ui_key(stage->ui, "e");
	assert_shows(stage, "file_write_and_wait \\(g goes deeper\\)");
	assert_hides(stage, "only in fast");
}

static void test_error_chain(void)
{
	g_autoptr(stage_t) stage = stage_new(UI_PROFILE, PROFILE);

	stage_keys(stage, "E");
	assert_shows(stage, "Failed calls of do_fsync");
	assert_hides(stage, "100us");
	stage_keys(stage, "Enter");
	assert_shows(stage, "^>.*jbd2_log_wait_commit.*<== ");
}

static void test_profile_baseline(void)
{
	g_autoptr(stage_t) stage = stage_new(UI_PROFILE, PROFILE);

	stage_keys(stage, "m");
	stage_pass(stage, 20);
	stage_keys(stage, "d");
	assert_shows(stage, "^>do_fsync +200 +400 +200us +200us .*\\+40ms");
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/screens/profile/table", test_table);
	g_test_add_func("/screens/profile/tree", test_tree);
	g_test_add_func("/screens/profile/callers", test_callers);
	g_test_add_func("/screens/profile/callers-add-up", test_callers_add_up);
	g_test_add_func("/screens/profile/folds", test_folds_outlast_snapshots);
	g_test_add_func("/screens/profile/every-path-can-be-reached",
			test_every_path_can_be_reached);
	g_test_add_func("/screens/profile/flame", test_flame);
	g_test_add_func("/screens/profile/walk-down-and-back", test_walk_down_and_back);
	g_test_add_func("/screens/profile/screens-start-nothing", test_screens_start_nothing);
	g_test_add_func("/screens/profile/baseline", test_profile_baseline);
	g_test_add_func("/screens/trace/follows", test_trace_follows);
	g_test_add_func("/screens/trace/oldest-line", test_keys_reach_the_oldest_line);
	g_test_add_func("/screens/trace/folds", test_trace_folds);
	g_test_add_func("/screens/trace/loss", test_loss_is_marked);
	g_test_add_func("/screens/calls/slow-against-fast", test_slow_against_fast);
	g_test_add_func("/screens/calls/cut-trees", test_cut_trees_are_not_compared);
	g_test_add_func("/screens/calls/error-chain", test_error_chain);
	return g_test_run();
}
