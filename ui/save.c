/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Saving results and settings. The host does the writing. */
#include "ui/views/views.h"

static void apply_zoom(const struct ui *ui, struct spec *spec)
{
	const GArray *zooms = ui->latency.zooms;
	const struct layout *layout;

	if (!zooms->len)
		return;
	layout = &g_array_index(zooms, struct layout, zooms->len - 1);
	spec->bucket_range = layout->range;
	spec->min_latency = layout->min;
	spec->max_latency = layout->max;
	spec->nsec |= layout->range % NS_PER_US || layout->min % NS_PER_US;
}

/* The result as it is shown. Text has room for the data of one screen only. */
static struct snapshot *snapshot_as_shown(struct ui *ui, bool as_text)
{
	const struct snapshot *shown = ui->unsaved;
	struct snapshot *snapshot = snapshot_new(shown->spec);
	bool latency = ui_screen(ui) == UI_LATENCY || !shown->graph;

	for (const struct setting *setting = settings; setting->name; setting++)
		if (setting_is_for_view(setting))
			setting_copy(snapshot->spec, ui->spec, setting);
	set_text(&snapshot->kernel, shown->kernel);
	set_text(&snapshot->host, shown->host);
	snapshot->started = shown->started;
	snapshot->elapsed = shown->elapsed;
	snapshot->live = shown->live;
	snapshot->progress = shown->progress;
	if (!as_text || latency) {
		g_ptr_array_unref(snapshot->watches);
		snapshot->watches = g_ptr_array_ref(shown->watches);
	}
	if (shown->graph && (!as_text || !latency))
		snapshot->graph = graph_ref(shown->graph);
	if (as_text && latency)
		apply_zoom(ui, snapshot->spec);
	else if (as_text)
		snapshot->spec->graph = ui_screen(ui) == UI_TRACE ? GRAPH_TRACE : GRAPH_PROFILE;
	return snapshot;
}

static void ask_path(struct ui *ui, const char *path);
static void replace_file(struct ui *ui, const char *text);

static void write_result(struct ui *ui, bool replace)
{
	g_autoptr(snapshot_t) snapshot =
		snapshot_as_shown(ui, g_str_has_suffix(ui->save_path, ".txt"));
	g_autofree char *question = NULL;
	g_autoptr(GError) error = NULL;

	if (ui->host.save(ui->host.data, snapshot, ui->save_path, replace, &error)) {
		ui_say(ui, _("Saved %s"), ui->save_path);
		g_clear_pointer(&ui->unsaved, snapshot_unref);
	} else if (g_error_matches(error, FNTOP_ERROR, ERROR_EXISTS)) {
		question = g_strdup_printf(_("Replace %s?"), ui->save_path);
		ui_confirm(ui, question, replace_file);
	} else {
		ui_complain(ui, error->message);
		ask_path(ui, ui->save_path);
	}
}

static void replace_file(struct ui *ui, G_GNUC_UNUSED const char *text)
{
	write_result(ui, true);
}

static void accept_path(struct ui *ui, const char *path)
{
	if (!*path)
		return;
	if (g_str_equal(path, "-")) {
		ui_complain(ui, _("standard output holds the screens; name a file"));
		return;
	}
	g_free(ui->save_path);
	ui->save_path = ui->host.home && g_str_has_prefix(path, "~/") ?
				g_build_filename(ui->host.home, path + 2, NULL) :
				g_strdup(path);
	write_result(ui, false);
}

static void next_extension(struct ui *ui)
{
	g_autoptr(GString) path = g_string_new(ui->prompt.editor.text->str);
	GStrv extensions = ui->host.extensions;
	size_t longest = 0;
	unsigned int next = 0;

	for (unsigned int i = 0; extensions[i]; i++) {
		if (g_str_has_suffix(path->str, extensions[i]) && strlen(extensions[i]) > longest) {
			longest = strlen(extensions[i]);
			next = extensions[i + 1] ? i + 1 : 0;
		}
	}
	g_string_append(g_string_truncate(path, path->len - longest), extensions[next]);
	editor_set(&ui->prompt.editor, path->str, false);
}

static void ask_path(struct ui *ui, const char *path)
{
	ui_ask(ui, ui->host.extensions ? _("Save as (Tab changes the format):") : _("Save as:"),
	       path, accept_path);
	ui->prompt.complete = ui->host.extensions ? next_extension : NULL;
}

void save_ask(struct ui *ui)
{
	g_autoptr(GDateTime) now = g_date_time_new_now_local();
	g_autofree char *path = g_date_time_format(now, "fntop-%Y%m%d-%H%M%S.json");

	if (!ui->snapshot->watches->len && !ui->snapshot->graph) {
		ui_complain(ui, _("there is nothing to save yet"));
		return;
	}
	/* What is saved is what was on show when the key was pressed. */
	g_clear_pointer(&ui->unsaved, snapshot_unref);
	ui->unsaved = snapshot_ref(ui->snapshot);
	ask_path(ui, path);
}

static void write_preferences(struct ui *ui)
{
	const struct preferences *preferences = &ui->preferences;
	g_autofree char *text = g_key_file_to_data(preferences->file, NULL, NULL);
	g_autoptr(GError) error = NULL;

	if (!preferences->path)
		error_set(&error, ERROR_FAILED, _("there is no folder for settings; set HOME"));
	else if (preferences->unreadable)
		error_set(&error, ERROR_FAILED, _("%s could not be read; mend or remove it first"),
			  preferences->path);
	else if (ui->host.write_file(ui->host.data, preferences->path, text, &error))
		ui_say(ui, _("Saved %s"), preferences->path);
	if (error)
		ui_complain(ui, error->message);
}

void save_preferences(struct ui *ui)
{
	preferences_note(&ui->preferences, ui->spec);
	write_preferences(ui);
}

static void accept_list_name(struct ui *ui, const char *name)
{
	g_autoptr(GError) error = NULL;

	if (preferences_note_list(&ui->preferences, name, ui->spec, &error))
		write_preferences(ui);
	else
		ui_complain(ui, error->message);
}

void save_watch_list(struct ui *ui)
{
	if (ui->spec->functions || ui->spec->pairs)
		ui_ask(ui, _("Name this list of watches:"), NULL, accept_list_name);
	else
		ui_complain(ui, _("there is nothing to save yet"));
}
