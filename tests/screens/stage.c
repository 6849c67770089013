/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "stage.h"

#include <stdio.h>

static void apply(void *data, const struct spec *spec)
{
	struct stage *stage = data;

	stage->applies++;
	g_queue_push_tail(&stage->asked, spec_copy(spec));
}

static void cancel(void *data)
{
	struct stage *stage = data;

	stage->cancelled = stage->asked.length;
}

static void reset(void *data)
{
	((struct stage *)data)->resets++;
	((struct stage *)data)->seconds = 0;
}

static void list_names(void *data)
{
	((struct stage *)data)->wants_names = true;
}

static void count_calls(void *data, GStrv functions)
{
	g_strfreev(((struct stage *)data)->counted);
	((struct stage *)data)->counted = g_strdupv(functions);
}

static bool save(void *data, struct snapshot *snapshot, const char *path, bool replace,
		 GError **error)
{
	struct stage *stage = data;

	if (g_str_has_prefix(path, "exists") && !replace)
		return fail(error, ERROR_EXISTS, "it exists");
	if (g_str_has_prefix(path, "/full"))
		return fail(error, ERROR_FAILED, "the disk is full");
	g_clear_pointer(&stage->saved, snapshot_unref);
	g_free(stage->saved_path);
	stage->saved = snapshot_ref(snapshot);
	stage->saved_path = g_strdup(path);
	return true;
}

static void suspend(void *data)
{
	((struct stage *)data)->suspends++;
}

static void quit(void *data)
{
	((struct stage *)data)->quits++;
}

static void stop_reading(void *data)
{
	((struct stage *)data)->stops++;
}

static bool write_file(G_GNUC_UNUSED void *data, const char *path, const char *text, GError **error)
{
	g_autofree char *folder = g_path_get_dirname(path);

	g_mkdir_with_parents(folder, 0700);
	return g_file_set_contents(path, text, -1, error);
}

static struct stage *start(enum ui_screen first, struct spec *spec, struct snapshot *given,
			   const char *config_folder)
{
	static char *extensions[] = { ".json", ".txt", ".trace.json", NULL };
	struct stage *stage = g_new(struct stage, 1);
	const struct ui_host host = {
		stage,
		.apply = apply,
		.cancel = cancel,
		.reset = reset,
		.list_names = list_names,
		.count_calls = count_calls,
		.save = save,
		.suspend = suspend,
		.quit = quit,
		.stop_reading = stop_reading,
		.write_file = write_file,
		.config_folder = config_folder,
		.extensions = extensions,
		.home = "/home/user",
	};

	*stage = (struct stage){
		.spec = spec, .given = given, .seconds = 10, .width = 80, .height = 24
	};
	g_queue_push_tail(&stage->asked, spec_copy(spec));
	stage->ui = ui_new(&host, spec, first);
	return stage;
}

static struct stage *settled(struct stage *stage)
{
	stage_settle(stage);
	return stage;
}

struct stage *stage_new_at(enum ui_screen first, const char *options, const char *config_folder)
{
	return settled(start(first, sample_spec(options), NULL, config_folder));
}

struct stage *stage_new_of(struct snapshot *snapshot)
{
	return settled(start(UI_LATENCY, spec_copy(snapshot->spec), snapshot, NULL));
}

struct stage *stage_new_stalled(enum ui_screen first, const char *options)
{
	struct stage *stage = start(first, sample_spec(options), NULL, NULL);

	stage->stalled = true;
	return stage;
}

struct stage *stage_new(enum ui_screen first, const char *options)
{
	return stage_new_at(first, options, NULL);
}

void stage_free(struct stage *stage)
{
	ui_free(stage->ui);
	spec_free(stage->spec);
	g_queue_clear_full(&stage->asked, (GDestroyNotify)spec_free);
	g_clear_pointer(&stage->saved, snapshot_unref);
	g_strfreev(stage->counted);
	g_free(stage->saved_path);
	g_free(stage->screen);
	g_free(stage);
}

static void answer(struct stage *stage, struct spec *spec)
{
	g_autoptr(GError) error = NULL;

	if (stage->cancelled) {
		stage->cancelled--;
		error_set(&error, ERROR_CANCELLED, "cancelled");
		spec_free(spec);
	} else if (list_has(spec->functions, "refused") || list_has(spec->roots, "refused")) {
		error_set(&error, ERROR_FAILED, "that cannot be hooked");
		spec_free(spec);
	} else {
		spec_free(stage->spec);
		stage->spec = spec;
	}
	ui_spec_answered(stage->ui, error);
}

void stage_settle(struct stage *stage)
{
	g_autoptr(snapshot_t) snapshot = NULL;

	if (stage->stalled)
		return;
	if (stage->wants_names) {
		g_autoptr(catalog_t) catalog = sample_catalog();

		stage->wants_names = false;
		ui_set_catalog(stage->ui, catalog, NULL);
	}
	while (stage->asked.length)
		answer(stage, g_queue_pop_head(&stage->asked));
	snapshot = stage->given ? snapshot_ref(stage->given) :
				  sample_snapshot(stage->spec, stage->seconds);
	ui_set_snapshot(stage->ui, snapshot);
}

void stage_pass(struct stage *stage, unsigned int seconds)
{
	stage->seconds += seconds;
	stage_settle(stage);
}

void stage_keys(struct stage *stage, const char *keys)
{
	g_auto(GStrv) words = g_strsplit(keys, " ", -1);

	for (GStrv word = words; *word; word++) {
		stage_screen(stage);
		if (g_ascii_isupper(**word))
			ui_key(stage->ui, *word);
		for (const char *at = *word; *at && !g_ascii_isupper(**word); at++)
			ui_key(stage->ui, (char[]){ *at, 0 });
		stage_settle(stage);
	}
}

const char *stage_screen(struct stage *stage)
{
	g_free(stage->screen);
	stage->screen = canvas_text(ui_draw(stage->ui, stage->width, stage->height, stage->ascii));
	return stage->screen;
}

void stage_click(struct stage *stage, const char *text)
{
	g_auto(GStrv) lines = g_strsplit(stage_screen(stage), "\n", -1);

	for (int y = 0; lines[y]; y++) {
		const char *at = strstr(lines[y], text);

		if (at) {
			ui_click(stage->ui, g_utf8_pointer_to_offset(lines[y], at), y);
			stage_settle(stage);
			return;
		}
	}
	g_error("there is no '%s' to click in\n%s", text, stage->screen);
}

bool stage_matches(struct stage *stage, const char *pattern, bool wanted)
{
	g_autofree char *before = g_strdup(stage->screen);
	bool found = g_regex_match_simple(pattern, stage_screen(stage), G_REGEX_MULTILINE, 0);

	if (found != wanted || (g_getenv("STAGE_SHOW") && g_strcmp0(before, stage->screen)))
		fputs(stage->screen, stderr);
	return found;
}
