/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The life of the screens, and what the host tells them. */
#include "ui/views/views.h"

#include <malloc.h>

#define NOTICE_TICKS (4000 / TICK_MS)
#define OUTPUT_MAX_BYTES ((size_t)128 * 1024)

const struct view *const views[VIEWS] = {
	[VIEW_WATCHES] = &watches_view,
	[VIEW_HISTOGRAM] = &histogram_view,
	[VIEW_HEAT] = &heat_view,
	[VIEW_PARTS] = &parts_view,
	[VIEW_WAITS] = &waits_view,
	[VIEW_WATCH_CHANGES] = &watch_changes_view,
	[VIEW_PROFILE] = &profile_view,
	[VIEW_TREE] = &tree_view,
	[VIEW_FLAME] = &flame_view,
	[VIEW_CALLERS] = &callers_view,
	[VIEW_PROFILE_CHANGES] = &profile_changes_view,
	[VIEW_CALLS] = &calls_view,
	[VIEW_CALL] = &call_view,
	[VIEW_CONTRAST] = &contrast_view,
	[VIEW_TRACE] = &trace_view,
	[VIEW_PICKER] = &picker_view,
	[VIEW_BY] = &by_view,
	[VIEW_OPTIONS] = &options_view,
	[VIEW_DETAILS] = &details_view,
	[VIEW_OUTPUT] = &output_view,
	[VIEW_HELP] = &help_view,
};

static void init_views(struct ui *ui)
{
	for (enum view_id view = 0; view < VIEWS; view++) {
		sheet_init(&ui->sheets[view], ui, views[view]->sort);
		ui->strings[view] = g_string_chunk_new(1024);
	}
	ui->last[UI_LATENCY] = VIEW_WATCHES;
	ui->last[UI_PROFILE] = VIEW_PROFILE;
	ui->last[UI_CALLS] = VIEW_CALLS;
	ui->last[UI_TRACE] = VIEW_TRACE;
	ui->calls.of_graph = ui->spec->graph != GRAPH_OFF;
	latency_init(&ui->latency, ui->spec);
	profile_init(&ui->profile);
	listing_init(&ui->trace);
	listing_init(&ui->call);
	editor_set(&ui->query, "", false);
	ui_invalidate(ui);
}

struct ui *ui_new(const struct ui_host *host, const struct spec *spec, enum ui_screen first)
{
	struct ui *ui = g_new0(struct ui, 1);
	g_autoptr(GError) error = NULL;

	ui->host = *host;
	ui->spec = spec_copy(spec);
	ui->snapshot = snapshot_new(spec);
	ui->newest = snapshot_ref(ui->snapshot);
	ui->output = g_string_new(NULL);
	ui->hotspots = g_array_new(FALSE, FALSE, sizeof(struct hotspot));
	if (!preferences_load(&ui->preferences, host->config_folder, ui->spec, &error))
		ui_complain(ui, error->message);
	g_queue_push_tail(&ui->pending, spec_copy(spec));
	/* Until the first spec is accepted, nothing runs. */
	ui->accepted = spec_copy(ui->spec);
	g_clear_pointer(&ui->accepted->functions, g_strfreev);
	g_clear_pointer(&ui->accepted->pairs, g_strfreev);
	ui->accepted->graph = GRAPH_OFF;
	init_views(ui);
	if (first == UI_PICKER)
		picker_open(ui);
	else
		ui_show_screen(ui, first);
	return ui;
}

static void clear_views(struct ui *ui)
{
	for (enum view_id view = 0; view < VIEWS; view++) {
		sheet_clear(&ui->sheets[view]);
		g_string_chunk_free(ui->strings[view]);
		g_clear_pointer(&ui->offers[view], g_array_unref);
	}
	picker_clear(&ui->picker);
	latency_clear(&ui->latency);
	profile_clear(&ui->profile);
	calls_clear(&ui->calls);
	listing_clear(&ui->trace);
	listing_clear(&ui->call);
	editor_clear(&ui->query);
	editor_clear(&ui->prompt.editor);
	g_free(ui->prompt.label);
}

void ui_free(struct ui *ui)
{
	clear_views(ui);
	preferences_clear(&ui->preferences);
	g_queue_clear_full(&ui->pending, (GDestroyNotify)spec_free);
	spec_free(ui->spec);
	spec_free(ui->accepted);
	g_clear_pointer(&ui->unconfirmed, spec_free);
	snapshot_unref(ui->snapshot);
	snapshot_unref(ui->newest);
	g_clear_pointer(&ui->baseline, snapshot_unref);
	g_clear_pointer(&ui->unsaved, snapshot_unref);
	changes_forget(ui);
	g_string_free(ui->output, TRUE);
	g_array_unref(ui->hotspots);
	canvas_clear(&ui->canvas);
	g_free(ui->save_path);
	g_free(ui->notice);
	g_free(ui);
}

void ui_invalidate(struct ui *ui)
{
	ui->stale = IN_ALL;
	ui->changed = true;
}

struct sheet *ui_sheet(struct ui *ui, enum view_id view)
{
	if (ui->stale & 1U << view && views[view]->build) {
		ui->stale &= ~(1U << view);
		g_string_chunk_clear(ui->strings[view]);
		views[view]->build(ui, &ui->sheets[view]);
	}
	return &ui->sheets[view];
}

const char *ui_keep(struct ui *ui, const struct sheet *sheet, const char *text)
{
	return g_string_chunk_insert(ui->strings[sheet - ui->sheets], text);
}

/* The sheets whose rows come from no snapshot, or from lines that they hold themselves. */
static unsigned int timeless_sheets(const struct ui *ui)
{
	return IN(OUTPUT) | IN(HELP) | IN(CALL) | (picker_lists_graph(ui) ? 0 : IN(PICKER)) |
	       (ui->trace.held && ui->snapshot->graph ? IN(TRACE) : 0);
}

/* The rows of a large graph take many megabytes, in views that may never be shown again. */
static void release_graph(struct ui *ui)
{
	for (enum view_id view = 0; view < VIEWS; view++)
		sheet_release(&ui->sheets[view]);
	profile_release(&ui->profile);
	listing_release(&ui->trace);
	ui_invalidate(ui);
	malloc_trim(0);
}

static void show_newest(struct ui *ui)
{
	bool had_graph = ui->snapshot->graph;

	snapshot_unref(ui->snapshot);
	ui->snapshot = snapshot_ref(ui->newest);
	changes_forget(ui);
	for (enum view_id view = 0; view < VIEWS; view++)
		if (ui->sheets[view].hold)
			ui->sheets[view].hold--;
	ui->changed = true;
	ui->stale |= IN_ALL & ~timeless_sheets(ui);
	if (had_graph && !ui->snapshot->graph)
		release_graph(ui);
}

/* A saved file opens as it was seen, and on a screen that it has data for. */
static void adopt_file(struct ui *ui, const struct snapshot *snapshot)
{
	bool on_latency = ui_screen(ui) == UI_LATENCY;

	for (const struct setting *setting = settings; setting->name; setting++) {
		g_auto(GStrv) given = spec_get(ui->spec, setting);

		if (!given && setting_is_for_view(setting)) {
			setting_copy(ui->spec, snapshot->spec, setting);
			setting_copy(ui->accepted, snapshot->spec, setting);
		}
	}
	ui->calls.of_graph = snapshot->graph && snapshot->graph->calls->len;
	if (ui->view == ui_base_view(ui) &&
	    (on_latency ? !snapshot->watches->len : !snapshot->graph))
		ui_show_screen(ui, on_latency ? UI_PROFILE : UI_LATENCY);
}

void ui_set_snapshot(struct ui *ui, struct snapshot *snapshot)
{
	struct snapshot *old = ui->newest;

	ui->newest = snapshot_ref(snapshot);
	snapshot_unref(old);
	picker_rest(ui);
	if (!ui->paused)
		show_newest(ui);
	if (!ui->started && (snapshot->watches->len || snapshot->graph)) {
		ui->started = true;
		if (ui_reads_files(ui))
			adopt_file(ui, snapshot);
	}
}

void ui_toggle_pause(struct ui *ui)
{
	ui->paused = !ui->paused;
	if (ui->paused)
		ui_say(ui, _("The display is paused, and counting goes on. Z resumes."));
	else
		show_newest(ui);
}

void ui_add_output(struct ui *ui, const char *bytes, size_t length)
{
	ui->changed |= !ui->output->len || ui->view == VIEW_OUTPUT;
	ui->stale |= IN(OUTPUT);
	g_string_append_len(ui->output, bytes, length);
	if (ui->output->len > OUTPUT_MAX_BYTES)
		g_string_erase(ui->output, 0, ui->output->len - OUTPUT_MAX_BYTES / 2);
}

static void set_notice(struct ui *ui, enum role role, int ticks, const char *message)
{
	set_text(&ui->notice, message);
	ui->notice_role = role;
	ui->notice_ticks = ticks;
	ui->changed = true;
}

void ui_notify(struct ui *ui, const char *message)
{
	/* It waits for a key, and so does an error that is still on show. */
	g_autofree char *both = ui->notice && ui->notice_role == ROLE_BAD ?
					g_strjoin("\n", ui->notice, message, NULL) :
					NULL;

	set_notice(ui, ROLE_WARNING, 0, both ? both : message);
}

void ui_say(struct ui *ui, const char *format, ...)
{
	g_autofree char *message = NULL;
	va_list arguments;

	va_start(arguments, format);
	message = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	set_notice(ui, ROLE_ACCENT, NOTICE_TICKS, message);
}

void ui_complain(struct ui *ui, const char *message)
{
	set_notice(ui, ROLE_BAD, 0, message);
}

bool ui_wants_ticks(const struct ui *ui)
{
	return ui->pending.length || (ui->notice && ui->notice_ticks);
}

void ui_tick(struct ui *ui)
{
	if (ui->notice_ticks && !--ui->notice_ticks)
		g_clear_pointer(&ui->notice, g_free);
	ui->waited += !!ui->pending.length;
	ui->changed |= !ui->notice || ui->pending.length;
}

void ui_hang_up(struct ui *ui)
{
	ui->host.quit(ui->host.data);
}

bool ui_changed(const struct ui *ui)
{
	return ui->changed;
}

enum theme ui_theme(const struct ui *ui)
{
	return ui->preferences.choice[PREFER_THEME];
}

bool ui_wants_mouse(const struct ui *ui)
{
	return !ui->preferences.choice[PREFER_MOUSE];
}
