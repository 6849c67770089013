/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The picker's list: what matches the query, among the kernel's names or those in a graph. */
#include "model/pair.h"
#include "model/pattern.h"
#include "ui/finder.h"
#include "ui/views/views.h"

#include <malloc.h>
#include <math.h>

#define MOST_ROWS 1000
#define KIND(name) (1U << ENTRY_##name)

enum { TAG_KIND, TAG_DETAIL, TAG_RATE, TAG_TIME };

static const char *const kind_names[] = {
	[ENTRY_FUNCTION] = "",
	[ENTRY_SYSCALL] = N_("syscall"),
	[ENTRY_TRACEPOINT] = N_("event"),
	[ENTRY_PRESET] = N_("pair"),
	[ENTRY_USER] = N_("user"),
};

static const unsigned int kinds_for[] = {
	[PICK_WATCH] = ~0U,
	[PICK_ROOT] = KIND(FUNCTION) | KIND(SYSCALL),
	[PICK_END] = KIND(TRACEPOINT),
};

void picker_clear(struct picker *picker)
{
	g_clear_pointer(&picker->kernel, finder_free);
	g_clear_pointer(&picker->seen, finder_free);
	g_clear_pointer(&picker->activity, g_hash_table_unref);
	g_clear_pointer(&picker->offers, g_ptr_array_unref);
	g_free(picker->failure);
	g_free(picker->begin);
	g_free(picker->under);
	descent_clear(&picker->before);
}

bool picker_lists_graph(const struct ui *ui)
{
	return ui->picker.under || ui_reads_files(ui);
}

void ui_set_catalog(struct ui *ui, struct catalog *catalog, const GError *error)
{
	if (catalog) {
		g_clear_pointer(&ui->picker.kernel, finder_free);
		ui->picker.kernel = finder_new(catalog);
	}
	set_text(&ui->picker.failure, error ? error->message : NULL);
	ui_invalidate(ui);
}

void picker_rest(struct ui *ui)
{
	bool shown = ui->view == VIEW_PICKER ||
		     (ui->view == VIEW_HELP && ui->beneath[VIEW_HELP] == VIEW_PICKER);

	if (shown || ui->from_picker || !ui->picker.kernel)
		return;
	g_clear_pointer(&ui->picker.kernel, finder_free);
	ui->stale |= IN(PICKER);
	malloc_trim(0);
}

void ui_set_activity(struct ui *ui, GHashTable *counts, const GError *error)
{
	struct picker *picker = &ui->picker;

	if (!picker->counting)
		return;
	picker->counting = false;
	g_clear_pointer(&picker->activity, g_hash_table_unref);
	picker->activity = counts ? g_hash_table_ref(counts) : NULL;
	if (error)
		ui_complain(ui, error->message);
	sheet_rewind(&ui->sheets[VIEW_PICKER]);
	ui_invalidate(ui);
}

static double entry_number(const void *context, const struct row *row, int tag)
{
	const struct ui *ui = context;
	const struct graph *graph = ui->snapshot->graph;
	const GArray *entries;
	void *count;

	if (row->id == TYPED_ROW)
		return NAN;
	if (tag == TAG_RATE)
		return g_hash_table_lookup_extended(ui->picker.activity, row->name, NULL, &count) ?
			       (double)GPOINTER_TO_SIZE(count) :
			       NAN;
	/* The catalog of a graph has the graph's order. */
	entries = finder_catalog(ui->picker.seen)->entries;
	return graph_net_total(graph, &g_array_index(graph->functions, struct graph_function,
						     (const struct entry *)row->item -
							     (const struct entry *)entries->data)
					       .tally);
}

static void paint(G_GNUC_UNUSED const void *context, const struct row *row, int tag,
		  struct area area)
{
	const struct entry *entry = row->item;

	if (tag == TAG_DETAIL)
		area_write(&area, ROLE_FAINT, entry->detail ?: "");
	else if (entry->module)
		area_printf(&area, ROLE_ACCENT, "[%s]", entry->module);
	else if (*kind_names[entry->kind])
		area_write(&area, ROLE_ACCENT, _(kind_names[entry->kind]));
}

static void offer(struct ui *ui, struct sheet *sheet, uint64_t id, struct entry entry)
{
	entry.name = ui_keep(ui, sheet, entry.name);
	g_ptr_array_add(ui->picker.offers, g_memdup2(&entry, sizeof(entry)));
	sheet_add(sheet, id, entry.name, ui->picker.offers->pdata[ui->picker.offers->len - 1]);
}

static bool is_preset(const char *name)
{
	g_autoptr(pair_t) pair = pair_parse(name, NULL);

	return pair && pair->preset;
}

/* Globs, pairs and user functions are in no catalog, and the host can judge any other name. */
static void offer_typed(struct ui *ui, struct sheet *sheet, const struct search *search)
{
	const char *query = search->query;
	struct entry entry = { query, .detail = _("as typed") };

	if (!*query || (sheet->rows->len && *query == LIST_SIGN))
		return;
	if (pattern_is_glob(query))
		entry.detail = _("all that match, as one watch");
	else if (search->count && (search->literal || !strpbrk(query, ":,/")))
		return;
	if (ui->picker.purpose == PICK_END)
		entry.kind = ENTRY_TRACEPOINT;
	else if (strchr(query, ',') || is_preset(query))
		entry.kind = ENTRY_PRESET;
	else if (pattern_is_user(query))
		entry.kind = ENTRY_USER;
	offer(ui, sheet, TYPED_ROW, entry);
}

static void offer_lists(struct ui *ui, struct sheet *sheet, const char *query)
{
	g_auto(GStrv) lists = preferences_lists(&ui->preferences);

	for (GStrv list = lists; list && *list; list++) {
		g_autofree char *name = g_strdup_printf("%c%s", LIST_SIGN, *list);

		if (!*query || g_str_has_prefix(name, query))
			offer(ui, sheet, row_id(0, name),
			      (struct entry){ name, .detail = _("your list of watches") });
	}
}

/* Where the two halves run in different threads, only the ready-made pair matches them. */
static void offer_presets(struct ui *ui, struct sheet *sheet, const char *begin)
{
	const char *event = strchr(begin, ':') ? strchr(begin, ':') + 1 : begin;

	for (const struct preset *preset = presets; preset->name; preset++) {
		g_autoptr(pair_t) pair = pair_parse(preset->name, NULL);

		if (pair && pair->begin.field && g_str_equal(pair->begin.event, event))
			offer(ui, sheet, row_id(0, preset->name),
			      (struct entry){ preset->name, NULL, _(preset->help), ENTRY_PRESET });
	}
}

static struct finder *finder_of_graph(const struct graph *graph)
{
	g_autoptr(catalog_t) catalog = catalog_new();

	for (unsigned int i = 0; graph && i < graph->functions->len; i++) {
		struct entry entry = { g_string_chunk_insert(
			catalog->strings,
			g_array_index(graph->functions, struct graph_function, i).name) };

		g_array_append_val(catalog->entries, entry);
	}
	return finder_new(catalog);
}

static void choose_fields(const struct ui *ui, struct sheet *sheet)
{
	static const struct field name = NAME_FIELD(N_("Name"), 26);
	static const struct field time = { N_("Time"), TAG_TIME, UNIT_TIME };
	static const struct field rate = { N_("Calls/s"), TAG_RATE, UNIT_RATE };
	static const struct field rest[] = {
		{ "", TAG_KIND, UNIT_PAINTED, 1, .width = 9 },
		{ "", TAG_DETAIL, UNIT_PAINTED, 2, .width = 24, .stretch = 200 },
	};
	const struct field *rank = picker_lists_graph(ui) ? &time :
				   ui->picker.activity	  ? &rate :
							    NULL;

	sheet_add_fields(sheet, &name, 1);
	sheet_add_fields(sheet, rank, !!rank);
	add_fields(sheet, rest);
	/* A query ranks the functions of a graph by their names again. */
	if (!sheet->sorted_by_user)
		sheet->sort =
			rank && (rank == &rate || !ui->query.text->len) ? rank->tag : SORT_NONE;
}

static void build(struct ui *ui, struct sheet *sheet)
{
	static const struct sheet_ops ops = { entry_number, paint };
	struct picker *picker = &ui->picker;
	g_autofree char *query = g_strstrip(g_strdup(ui->query.text->str));
	struct search search = { query, kinds_for[picker->purpose], picker->begin, MOST_ROWS };
	g_autoptr(GPtrArray) found = NULL;

	sheet_begin(sheet, &ops);
	choose_fields(ui, sheet);
	g_clear_pointer(&picker->offers, g_ptr_array_unref);
	picker->offers = g_ptr_array_new_with_free_func(g_free);
	g_clear_pointer(&picker->seen, finder_free);
	if (picker_lists_graph(ui)) {
		picker->seen = finder_of_graph(ui->snapshot->graph);
		search.limit = UINT_MAX;
	} else if (picker->purpose == PICK_WATCH) {
		offer_lists(ui, sheet, query);
	} else if (picker->begin && !*query) {
		offer_presets(ui, sheet, picker->begin);
	}
	if (picker->seen || picker->kernel)
		found = finder_search(picker->seen ?: picker->kernel, &search);
	offer_typed(ui, sheet, &search);
	picker->close_rows = sheet->rows->len + (search.literal ?: search.count);
	for (unsigned int i = 0; found && i < found->len; i++) {
		const struct entry *entry = found->pdata[i];

		sheet_add(sheet, row_id(entry->module ? row_id(0, entry->module) : 0, entry->name),
			  entry->name, entry);
	}
	picker->matches = search.count;
	sheet_arrange(sheet);
}

static void draw_query(struct ui *ui, struct area line)
{
	const struct picker *picker = &ui->picker;
	g_autofree char *count = g_strdup_printf(
		ngettext(" %u name ", " %u names ", picker->matches), picker->matches);

	if (picker->counting)
		area_write_right(&line, ROLE_WARNING, _(" counting calls... "));
	else if (picker->kernel || picker->seen || picker->failure)
		area_write_right(&line, ROLE_FAINT, count);
	else
		area_write_right(&line, ROLE_WARNING, _(" reading the kernel's names... "));
	if (picker->begin)
		area_printf(&line, ROLE_ACCENT, _(" From %s to: "), picker->begin);
	else if (picker->under)
		area_printf(&line, ROLE_ACCENT, _(" Seen under %s: "), picker->under);
	else
		area_write(&line, ROLE_ACCENT,
			   picker->purpose == PICK_ROOT ? _(" Profile under: ") : _(" Watch: "));
	editor_draw(&ui->query, line);
}

static void draw(struct ui *ui, struct area area)
{
	struct sheet *sheet = ui_sheet(ui, VIEW_PICKER);
	const struct row *row = sheet_current(sheet);
	struct area footer = area_bottom(&area, area.height > 10 ? 2 : 0);

	draw_query(ui, area_top(&area, 1));
	area_left(&footer, 1);
	if (!ui->query.text->len && ui->picker.purpose == PICK_WATCH && !picker_lists_graph(ui))
		area_paragraph(
			&footer, ROLE_PLAIN,
			_("Type part of a name, such as fsync or tcp send, and press Enter.\n"
			  "Globs (ext4_*), user functions (libc:malloc) and BEGIN,END work too."));
	else if (row)
		area_paragraph(&footer, ROLE_PLAIN,
			       ((const struct entry *)row->item)->detail ?: "");
	if (row)
		sheet_draw(sheet, area, true);
	else if (picker_lists_graph(ui))
		view_hint(area, _("No call has been seen yet."));
	else if (ui->picker.failure)
		view_hint(area, ui->picker.failure);
}

const struct view picker_view = { UI_PICKER, SORT_NONE, build, draw, picker_back, true };
