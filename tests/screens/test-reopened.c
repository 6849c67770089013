/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A snapshot that was saved and opened again gives the same screens, whatever keys are pressed. */
#include "decode/snapshot_json.h"
#include "export/export.h"
#include "stage.h"
#include "tests/unit/samples.h"

#define STEPS 40

static struct stage *stage_showing(struct snapshot *snapshot)
{
	struct stage *stage = stage_new(UI_LATENCY, "input=saved.json");

	stage->stalled = true;
	ui_set_snapshot(stage->ui, snapshot);
	return stage;
}

static void test_same_screens(void)
{
	static const char *const keys[] = { "1", "2", "3", "4", "j", "j", "j",	   "t",
					    "e", ">", "w", "l", "d", "I", "Enter", "Esc" };
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	for (uint32_t seed = 0; seed < 20; seed++) {
		g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
		g_autoptr(snapshot_t) saved =
			random_snapshot(seed, &(struct sample_size){ 3, 9, 3, 4, 9, 30, 60 }, true);
		g_autoptr(GString) text = g_string_new(NULL);
		g_autoptr(snapshot_t) opened = NULL;
		g_autoptr(stage_t) before = stage_showing(saved), after = NULL;

		g_assert_true(export_write(text, formats, saved, NULL));
		opened = snapshot_json_read(text->str, text->len, NULL);
		after = stage_showing(opened);
		for (int step = 0; step < STEPS; step++) {
			const char *key = keys[g_rand_int_range(rand, 0, G_N_ELEMENTS(keys))];

			stage_keys(before, key);
			stage_keys(after, key);
			g_assert_cmpstr(stage_screen(before), ==, stage_screen(after));
			g_hash_table_add(seen, g_strdup(stage_screen(after)));
		}
	}
	/* Empty screens would be the same too. */
	g_assert_cmpuint(g_hash_table_size(seen), >, 200);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/reopened/same-screens", test_same_screens);
	return g_test_run();
}
