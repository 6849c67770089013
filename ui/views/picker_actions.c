/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the picker's keys do with the selected name. */
#include "model/pattern.h"
#include "ui/views/views.h"

#define MOST_COUNTED 300

static void start_query(struct ui *ui)
{
	editor_set(&ui->query, "", false);
	sheet_rewind(&ui->sheets[VIEW_PICKER]);
	ui->sheets[VIEW_PICKER].sorted_by_user = false;
	g_clear_pointer(&ui->picker.activity, g_hash_table_unref);
	ui->picker.counting = false;
}

static void set_purpose(struct ui *ui)
{
	bool for_graph = ui_screen(ui) == UI_PROFILE || ui_screen(ui) == UI_TRACE;

	ui->picker.purpose = for_graph ? PICK_ROOT : PICK_WATCH;
	g_clear_pointer(&ui->picker.begin, g_free);
	start_query(ui);
}

void picker_open(struct ui *ui)
{
	set_purpose(ui);
	ui_show(ui, VIEW_PICKER);
	if (!ui_reads_files(ui))
		ui->host.list_names(ui->host.data);
}

/* Takes the picker's own graph out of a spec. */
static void restore_graph(struct picker *picker, struct spec *spec)
{
	if (!picker->under)
		return;
	g_clear_pointer(&picker->under, g_free);
	g_strfreev(spec->roots);
	spec->roots = g_steal_pointer(&picker->before.roots);
	spec->graph = picker->before.graph;
}

void picker_leave(struct ui *ui)
{
	g_autoptr(spec_t) spec = NULL;

	if (!ui->picker.under)
		return;
	spec = spec_copy(ui->spec);
	restore_graph(&ui->picker, spec);
	ui_request(ui, spec);
}

void picker_back(struct ui *ui)
{
	if (ui->picker.under || ui->picker.begin || ui->query.text->len) {
		picker_leave(ui);
		set_purpose(ui);
	} else {
		ui_close_view(ui);
	}
}

static const struct entry *selected_entry(struct ui *ui)
{
	const struct row *row = sheet_current(ui_sheet(ui, VIEW_PICKER));

	return row ? row->item : NULL;
}

/* A name alone would also hook its namesakes in other modules. */
static char *entry_pattern(struct ui *ui, const struct entry *entry)
{
	const struct sheet *sheet = ui_sheet(ui, VIEW_PICKER);
	g_autofree char *label = function_label(entry->name, entry->module);
	unsigned int namesakes = 0;

	if (picker_lists_graph(ui) && sheet_current(sheet)->id != TYPED_ROW)
		return label_pattern(entry->name);
	for (uint32_t i = 0; entry->module && i < sheet->rows->len; i++)
		namesakes += g_str_equal(sheet_row(sheet, i)->name, entry->name);
	return namesakes > 1 ? label_pattern(label) : g_strdup(entry->name);
}

void picker_profile(struct ui *ui)
{
	const struct entry *entry = selected_entry(ui);
	g_autofree char *pattern = entry ? entry_pattern(ui, entry) : NULL;
	g_autoptr(spec_t) spec = spec_copy(ui->spec);
	bool traces = ui_screen(ui) == UI_TRACE;

	if (!entry || !ui_set_root(ui, spec, entry->kind <= ENTRY_SYSCALL ? pattern : NULL))
		return;
	picker_leave(ui);
	if (traces)
		spec->graph = GRAPH_TRACE;
	ui->from_picker = ui_descend(ui, spec, traces ? VIEW_TRACE : VIEW_PROFILE);
}

static void ask_for_end(struct ui *ui, const char *begin)
{
	set_text(&ui->picker.begin, begin);
	ui->picker.purpose = PICK_END;
	start_query(ui);
}

/* Adds an entry to a spec, and returns the name of its watch. */
static char *add_entry(struct ui *ui, const struct entry *entry, struct spec *spec)
{
	char *name = entry->kind == ENTRY_TRACEPOINT ?
			     g_strconcat(ui->picker.begin, ",", entry->name, NULL) :
			     entry_pattern(ui, entry);

	if (*name == LIST_SIGN)
		preferences_add_list(&ui->preferences, name + 1, spec);
	else if (entry->kind == ENTRY_TRACEPOINT || entry->kind == ENTRY_PRESET)
		list_add(&spec->pairs, name);
	else
		list_add(&spec->functions, name);
	return name;
}

void picker_choose(struct ui *ui)
{
	const struct entry *entry = selected_entry(ui);
	g_autoptr(spec_t) spec = spec_copy(ui->spec);
	g_autofree char *name = NULL;

	if (!entry)
		return;
	if (ui->picker.purpose == PICK_ROOT) {
		picker_profile(ui);
		return;
	}
	if (entry->kind == ENTRY_TRACEPOINT && !ui->picker.begin) {
		ask_for_end(ui, entry->name);
		return;
	}
	name = add_entry(ui, entry, spec);
	restore_graph(&ui->picker, spec);
	if (!ui_request(ui, spec))
		return;
	latency_select(ui, name);
	ui->from_picker = true;
}

void picker_rank(struct ui *ui)
{
	const struct sheet *sheet = ui_sheet(ui, VIEW_PICKER);
	g_autoptr(GPtrArray) names = g_ptr_array_new();

	if (ui->picker.counting || ui->picker.under)
		return;
	for (uint32_t i = 0;
	     i < MIN(sheet->rows->len, ui->picker.close_rows) && names->len < MOST_COUNTED; i++) {
		const struct row *row = sheet_row(sheet, i);

		if (((const struct entry *)row->item)->kind <= ENTRY_SYSCALL &&
		    row->id != TYPED_ROW && *row->name != LIST_SIGN)
			g_ptr_array_add(names, (char *)row->name);
	}
	if (!names->len) {
		ui_complain(ui, _("no kernel function matches, so there is nothing to count"));
		return;
	}
	if (names->len == MOST_COUNTED)
		ui_say(ui, _("Counting the best %u matches."), names->len);
	g_ptr_array_add(names, NULL);
	ui->picker.counting = true;
	ui->host.count_calls(ui->host.data, (GStrv)names->pdata);
}

void picker_list_under(struct ui *ui)
{
	const struct entry *entry = selected_entry(ui);
	g_autofree char *pattern = entry ? entry_pattern(ui, entry) : NULL;
	g_autoptr(spec_t) spec = spec_copy(ui->spec);
	struct picker *picker = &ui->picker;

	if (!entry || !ui_set_root(ui, spec, entry->kind <= ENTRY_SYSCALL ? pattern : NULL))
		return;
	if (!picker->under) {
		descent_clear(&picker->before);
		picker->before = (struct descent){ g_strdupv(ui->spec->roots), ui->spec->graph };
	}
	if (!ui_request(ui, spec))
		return;
	set_text(&picker->under, pattern);
	start_query(ui);
}
