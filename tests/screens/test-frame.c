/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What all screens share: the table of actions, saving, settings, progress, and any input at all. */
#include <errno.h>
#include <stdio.h>

#include "stage.h"
#include "ui/actions.h"

#define EVERYTHING "functions=vfs_read events=block graph=trace graph-funcs=do_fsync keep=yes"

static void test_every_action_is_reachable(void)
{
	g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);

	for (const struct action *action = actions; action_exists(action); action++) {
		bool plain = false;

		if (!action->keys)
			continue;
		g_assert_true(g_hash_table_add(names, (char *)action->name));
		for (enum view_id view = 0; view < VIEWS; view++) {
			g_auto(GStrv) keys = action_keys(action, view);

			/* Terminals and desktops keep function keys for themselves. */
			for (GStrv key = keys; key && *key; key++)
				plain |= !g_regex_match_simple("^F[0-9]", *key, 0, 0);
		}
		g_assert_true(plain);
	}
}

static void test_help_and_key_bar(void)
{
	g_autoptr(stage_t) stage = stage_new(UI_LATENCY, "functions=vfs_read");

	assert_shows(stage, "Enter Calls  a Add  b By  w Waits .*\n.* \\? Help  q Quit$");
	stage_keys(stage, "?");
	assert_shows(stage, "Keys that work here(.*\n)+ +b +Break down");
	stage_keys(stage, "Esc a");
	assert_shows(stage, "F1 Help  Ctrl-C Quit$");
	stage_keys(stage, "q");
	g_assert_cmpuint(stage->quits, ==, 0);
	stage_click(stage, "Latency");
	stage_click(stage, "Quit");
	stage_keys(stage, "F10 q Ctrl-C Ctrl-Z");
	g_assert_cmpuint(stage->quits, ==, 4);
	g_assert_cmpuint(stage->suspends, ==, 1);
}

static void test_rows_hold_still(void)
{
	g_autoptr(stage_t) stage = stage_new(UI_LATENCY, "functions=a functions=bb functions=ccc");
	g_autoptr(snapshot_t) upset = sample_snapshot(stage->spec, 10);

	for (int i = 0; i < 1000; i++)
		histogram_add(&snapshot_watch(upset, "a")->total, 1000);
	stage_click(stage, "Calls    p50");
	stage_keys(stage, "Down");
	assert_shows(stage, "^ ccc .*\n>bb .*\n a ");
	ui_set_snapshot(stage->ui, upset);
	assert_shows(stage, "^ ccc .*\n>bb .*\n a .* 2010 ");
	for (int i = 0; i < 8; i++)
		ui_set_snapshot(stage->ui, upset);
	assert_shows(stage, "^ a .*\n ccc .*\n>bb ");
}

static void test_pause_and_reset(void)
{
	g_autoptr(stage_t) stage = stage_new(UI_LATENCY, "functions=vfs_read");

	stage_keys(stage, "Z");
	stage_screen(stage);
	stage_pass(stage, 10);
	g_assert_false(ui_changed(stage->ui));
	assert_shows(stage, "PAUSED 00:10(.*\n)+.* 1080 ");
	stage_keys(stage, "Z");
	assert_shows(stage, "live 00:20(.*\n)+.* 2160 ");
	g_assert_false(ui_wants_ticks(stage->ui));
	stage_keys(stage, "r");
	g_assert_cmpuint(stage->resets, ==, 1);
}

static void test_save(void)
{
	g_autoptr(stage_t) stage = stage_new(UI_LATENCY, EVERYTHING);

	stage_keys(stage, "s Enter");
	g_assert_true(g_pattern_match_simple("fntop-*.json", stage->saved_path));
	g_assert_true(stage->saved->graph && stage->saved->watches->len == 2);
	stage_keys(stage, "+ s a Tab Tab Enter");
	g_assert_cmpstr(stage->saved_path, ==, "a.txt");
	g_assert_true(!stage->saved->graph && stage->saved->spec->bucket_range == 262144);
	stage_keys(stage, "s ~/b.txt Enter");
	g_assert_cmpstr(stage->saved_path, ==, "/home/user/b.txt");
	stage_keys(stage, "s a.txt Enter 2 s exists.txt Enter");
	assert_shows(stage, "Replace exists.txt\\? \\(y/n\\)");
	stage_keys(stage, "n");
	g_assert_cmpstr(stage->saved_path, ==, "a.txt");
	stage_keys(stage, "s exists.txt Enter y");
	g_assert_true(!stage->saved->watches->len && stage->saved->spec->graph == GRAPH_PROFILE);
	stage_keys(stage, "s /full/x Enter");
	assert_shows(stage, "the disk is full(.*\n)+ Save as.*/full/x");
	stage_pass(stage, 5);
	stage_keys(stage, "b.json Enter");
	g_assert_cmpuint(stage->saved->elapsed, ==, 10 * NS_PER_S);
}

static void test_settings_file(void)
{
	g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
	g_autofree char *own_folder = g_build_filename(folder, "fntop", NULL);
	g_autofree char *path = g_build_filename(own_folder, "settings.ini", NULL);
	g_autoptr(stage_t) first =
		stage_new_at(UI_LATENCY, "functions=vfs_read events=block", folder);
	g_autoptr(stage_t) second = NULL, third = NULL;

	stage_keys(first, "M o /interval Enter Enter 2s Enter /theme Enter Enter");
	g_assert_false(ui_wants_mouse(first->ui));
	g_assert_false(g_file_test(path, G_FILE_TEST_EXISTS));
	stage_keys(first, "W Esc Esc S disk Enter");
	second = stage_new_at(UI_PICKER, "", folder);
	g_assert_cmpint(ui_theme(second->ui), ==, THEME_DARK);
	g_assert_false(ui_wants_mouse(second->ui));
	stage_keys(second, "@d Enter");
	g_assert_cmpstrv(second->spec->functions, first->spec->functions);
	g_assert_cmpstrv(second->spec->pairs, first->spec->pairs);
	g_assert_cmpuint(second->spec->interval, ==, 2 * NS_PER_S);

	g_assert_true(g_file_set_contents(path, "not a key file", -1, NULL));
	third = stage_new_at(UI_LATENCY, "", folder);
	assert_shows(third, "Error:");
	stage_keys(third, "o W");
	assert_shows(third, "mend\\s+or\\s+remove");
	g_assert_no_errno(remove(path) || remove(own_folder) || remove(folder));
}

static void wait_for_host(struct stage *stage)
{
	for (int i = 0; i < 2000 / TICK_MS; i++)
		ui_tick(stage->ui);
}

static void test_long_attach_can_be_cancelled(void)
{
	for (int too_late = 0; too_late <= 1; too_late++) {
		g_autoptr(stage_t) stage = stage_new(UI_LATENCY, "functions=vfs_read");

		stage->stalled = true;
		stage_keys(stage, "a tcp_* Enter");
		wait_for_host(stage);
		assert_shows(stage, "Setting up, 2 s so far. Esc cancels.$");
		ui_set_progress(stage->ui, 30, 120);
		assert_shows(stage, "Attaching hooks, 30 of 120 in 2 s. Esc cancels. █{5}·{15}$");
		stage_keys(stage, "?");
		assert_shows(stage, "in 2 s. █");
		stage_keys(stage, "Esc Esc Left");
		g_assert_cmpuint(stage->cancelled, ==, 1);
		assert_shows(stage, "Watch: tcp_\\*(.*\n)+.*Taking the new hooks off again.$");
		stage->cancelled -= too_late;
		stage->stalled = false;
		stage_settle(stage);
		assert_hides(stage, "Error|hooks");
		g_assert_cmpstrv(stage->spec->functions, ((char *[]){ "vfs_read", NULL }));
	}
}

static void test_cancelled_start_leads_to_the_picker(void)
{
	g_autoptr(stage_t) stage = stage_new_stalled(UI_PROFILE, "graph=profile graph-funcs=tcp_*");

	wait_for_host(stage);
	stage_keys(stage, "Esc");
	stage->stalled = false;
	stage_settle(stage);
	assert_shows(stage, "Profile under: (.*\n)+ Cancelled: nothing is being measured.");
	g_assert_cmpuint(stage->spec->graph, ==, GRAPH_OFF);
	stage_keys(stage, "do_fsync Enter");
	assert_shows(stage, "Functions under do_fsync ");
}

static void test_listing_callees_can_be_cancelled(void)
{
	g_autoptr(stage_t) stage = stage_new(UI_PICKER, "");

	stage->stalled = true;
	stage_keys(stage, "do_fsync Ctrl-T");
	wait_for_host(stage);
	assert_shows(stage, "Seen under do_fsync(.*\n)+.*Esc cancels");
	stage_keys(stage, "Esc");
	g_assert_cmpuint(stage->cancelled, ==, 1);
	stage->stalled = false;
	stage_settle(stage);
	assert_shows(stage, "Watch: +\\d+ names");
	g_assert_cmpuint(stage->spec->graph, ==, GRAPH_OFF);
}

static void test_files(void)
{
	g_autoptr(stage_t) stage = stage_new(UI_LATENCY, "input=/some/trace.txt graph=trace");
	g_autoptr(snapshot_t) half = sample_snapshot(stage->spec, 1);

	assert_shows(stage, "\\[2 Profile\\].*trace.txt  file");
	half->progress = 0.5;
	ui_set_snapshot(stage->ui, half);
	assert_shows(stage, "Reading, 50%.* █{10}·{10}$");
	stage_keys(stage, "Esc 1 a commit Enter");
	g_assert_cmpuint(stage->stops, ==, 1);
	g_assert_cmpstr(stage->spec->functions[0], ==, "jbd2_log_wait_commit:mod:jbd2");
}

static void test_file_that_is_read(void)
{
	g_autoptr(spec_t) spec = sample_spec("input=trace.txt functions=vfs_read off-cpu=yes");
	g_autoptr(snapshot_t) snapshot = sample_snapshot(spec, 10);
	g_autoptr(stage_t) stage = NULL;

	snapshot->live = false;
	snapshot_watch(snapshot, "vfs_read")->waits[WAIT_RUNNABLE] = 17;
	stage = stage_new_of(snapshot);
	assert_shows(stage, " 17ns +<0.1% ");
	stage_keys(stage, "t t");
	assert_shows(stage, "^ +end$");
	stage_keys(stage, "m d");
	assert_shows(stage, "Nothing has been counted since the mark");
	stage_keys(stage, "3");
	assert_shows(stage, "Enter keeps the slowest calls");
	stage_keys(stage, "Enter");
	assert_shows(stage, "No such call was kept");
}

static void test_outside_text_stays_text(void)
{
	g_autoptr(stage_t) stage = stage_new(UI_LATENCY, "functions=读取 by=comm");
	static const char output[] = "one\r\n\0two " HOSTILE_NAME "\n";

	assert_shows(stage, "^ \\\\x1b\\]0;x\\\\x07\\\\x1b\\[2J");
	assert_shows(stage, "^>读取 {19,}106 ");
	ui_add_output(stage->ui, output, sizeof(output) - 1);
	assert_shows(stage, "O Output");
	stage_keys(stage, "O");
	assert_shows(stage, "^ one\n> two \\\\x1b.*\\\\xff$");
}

static void check_cells(const struct canvas *canvas)
{
	for (int i = 0; i < canvas->width * canvas->height; i++) {
		gunichar character = canvas->cells[i].character;

		if (character)
			g_assert_true(g_unichar_isprint(character) &&
				      (!canvas->ascii || character < 0x7f));
		else
			g_assert_true(i % canvas->width &&
				      g_unichar_iswide(canvas->cells[i - 1].character));
	}
	g_assert_cmpint(canvas->caret_y, <, canvas->height);
}

static void act_at_random(struct stage *stage, GRand *random, GPtrArray *keys)
{
	int dice = g_rand_int_range(random, 0, 100);

	if (dice < 4) {
		stage->width = g_rand_int_range(random, 1, dice < 2 ? 12 : 200);
		stage->height = g_rand_int_range(random, 1, dice % 2 ? 8 : 60);
		stage->ascii = g_rand_boolean(random);
	} else if (dice < 10) {
		ui_click(stage->ui, g_rand_int_range(random, 0, stage->width),
			 g_rand_int_range(random, 0, stage->height));
	} else if (dice < 22) {
		stage->seconds = g_rand_int_range(random, 0, 3);
		stage_settle(stage);
	} else if (dice < 28) {
		ui_tick(stage->ui);
	} else if (dice < 42) {
		ui_key(stage->ui, dice < 35 ? "Enter" : "Esc");
	} else {
		ui_key(stage->ui, keys->pdata[g_rand_int_range(random, 0, keys->len)]);
	}
}

static void test_random_input(void)
{
	static const char *const starts[] = { "", EVERYTHING, "functions=读取 by=comm off-cpu=yes",
					      EVERYTHING " input=file" };
	g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
	unsigned int visited = 0;

	g_ptr_array_add(keys, g_strdup("读"));
	for (const struct action *action = actions; action_exists(action); action++)
		if (action->keys)
			g_ptr_array_add(keys, g_strndup(action->keys, strcspn(action->keys, " ")));
	for (unsigned int seed = 0; seed < (g_test_thorough() ? 1000 : 80); seed++) {
		g_autoptr(GRand) random = g_rand_new_with_seed(seed);
		g_autoptr(stage_t) stage =
			stage_new(seed % SCREENS, starts[seed % G_N_ELEMENTS(starts)]);

		for (int step = 0; step < 500; step++) {
			act_at_random(stage, random, keys);
			visited |= 1U << stage->ui->view;
			/* Keys may come faster than drawings. */
			if (g_rand_boolean(random))
				check_cells(ui_draw(stage->ui, stage->width, stage->height,
						    stage->ascii));
		}
	}
	g_assert_cmphex(visited, ==, IN_ALL);
}

static void test_filter_that_matches_nothing(void)
{
	g_autoptr(stage_t) stage = stage_new(UI_LATENCY, EVERYTHING);

	for (const char *screen = "1234"; *screen; screen++) {
		stage_keys(stage, (char[]){ *screen, 0 });
		stage_keys(stage, "\\zzz Enter Down End PgUp");
		assert_shows(stage, "No row matches the filter");
		stage_keys(stage, "Esc");
		assert_hides(stage, "No row matches the filter");
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/screens/actions/reachable", test_every_action_is_reachable);
	g_test_add_func("/screens/actions/help-and-key-bar", test_help_and_key_bar);
	g_test_add_func("/screens/frame/rows-hold-still", test_rows_hold_still);
	g_test_add_func("/screens/frame/pause-and-reset", test_pause_and_reset);
	g_test_add_func("/screens/frame/save", test_save);
	g_test_add_func("/screens/frame/settings-file", test_settings_file);
	g_test_add_func("/screens/frame/cancel", test_long_attach_can_be_cancelled);
	g_test_add_func("/screens/frame/cancel-first", test_cancelled_start_leads_to_the_picker);
	g_test_add_func("/screens/frame/cancel-callees", test_listing_callees_can_be_cancelled);
	g_test_add_func("/screens/frame/files", test_files);
	g_test_add_func("/screens/frame/file-that-is-read", test_file_that_is_read);
	g_test_add_func("/screens/frame/outside-text", test_outside_text_stays_text);
	g_test_add_func("/screens/frame/empty-filter", test_filter_that_matches_nothing);
	g_test_add_func("/screens/frame/random-input", test_random_input);
	return g_test_run();
}
