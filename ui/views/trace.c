/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The running trace and the tree of one kept call: lines in the order of time, with folds. */
#include "ui/views/views.h"

/* While the newest lines are followed, this many above the window place them in their calls. */
#define CONTEXT_LINES 1024

void listing_init(struct listing *listing)
{
	listing->items = g_array_new(FALSE, FALSE, sizeof(struct listed_line));
	listing->folds = g_hash_table_new(NULL, NULL);
	listing->fold_depth = INT_MAX;
}

void listing_release(struct listing *listing)
{
	g_clear_pointer(&listing->trace, trace_unref);
	g_free(g_array_steal(listing->items, NULL));
}

void listing_clear(struct listing *listing)
{
	listing_release(listing);
	g_array_unref(listing->items);
	g_hash_table_unref(listing->folds);
}

static struct listed_line *item_at(const struct listing *listing, uint32_t index)
{
	return index == ROW_NONE ? NULL : &g_array_index(listing->items, struct listed_line, index);
}

static bool is_call(const struct line *line)
{
	return line->kind == LINE_ENTRY || line->kind == LINE_EXIT || line->kind == LINE_LEAF;
}

static bool is_folded(const struct listing *listing, const struct line *line)
{
	void *fold = listing->has_folds ?
			     g_hash_table_lookup(listing->folds, GSIZE_TO_POINTER(line->serial)) :
			     NULL;

	return fold ? GPOINTER_TO_INT(fold) == FOLD_CLOSE : line->depth >= listing->fold_depth;
}

/* Places a line inside the calls that its thread has open, and returns the innermost after it. */
static uint32_t nest(const struct listing *listing, uint32_t index, uint32_t open)
{
	struct listed_line *item = item_at(listing, index), *parent = item_at(listing, open);
	const struct line *line = item->line;
	bool ends = line->kind == LINE_EXIT;

	while (is_call(line) && parent && parent->line->depth >= line->depth + ends) {
		open = parent->parent;
		parent = item_at(listing, open);
	}
	item->parent = open;
	item->hidden = parent && (parent->folded || parent->hidden) && line->kind != LINE_LOSS;
	item->folded = line->kind == LINE_ENTRY && is_folded(listing, line);
	if (ends && parent && parent->line->depth == line->depth) {
		parent->end = line;
		return parent->parent;
	}
	return line->kind == LINE_ENTRY ? index : open;
}

static void *thread_key(const struct line *line)
{
	return GINT_TO_POINTER(thread_identity(line->tid, line->cpu));
}

static void list_lines(struct listing *listing, struct sheet *sheet)
{
	const GArray *lines = listing->trace->lines;
	uint32_t length = lines->len - listing->skipped;
	g_autoptr(GHashTable) threads = g_hash_table_new(NULL, NULL); /* to `open` + 1 */
	void *thread = NULL, *shown = NULL;
	struct row *rows = sheet_resize(sheet, length);
	uint32_t open = ROW_NONE, count = 0;

	listing->has_folds = g_hash_table_size(listing->folds);
	g_array_set_size(listing->items, length);
	for (uint32_t i = 0; i < length; i++) {
		const struct line *line = &g_array_index(lines, struct line, listing->skipped + i);
		struct listed_line *item = item_at(listing, i);

		if (line->kind == LINE_LOSS) {
			g_hash_table_remove_all(threads);
			open = ROW_NONE;
		} else if (thread_key(line) != thread) {
			g_hash_table_insert(threads, thread, GUINT_TO_POINTER(open + 1));
			thread = thread_key(line);
			open = GPOINTER_TO_UINT(g_hash_table_lookup(threads, thread)) - 1;
		}
		*item = (struct listed_line){ line, .new_task = thread != shown };
		open = nest(listing, i, open);
		if (item->hidden)
			continue;
		shown = thread;
		rows[count++] = (struct row){ line->serial, line->function ?: "", item, ROW_NONE };
	}
	sheet_resize(sheet, count);
}

static void fill(struct listing *listing, struct sheet *sheet, struct trace *trace,
		 const struct sheet_ops *ops)
{
	struct trace *old = listing->trace;

	listing->trace = trace ? trace_ref(trace) : NULL;
	g_clear_pointer(&old, trace_unref);
	sheet_begin(sheet, ops);
	if (trace)
		list_lines(listing, sheet);
	sheet_arrange(sheet);
}

static uint32_t lines_out_of_reach(const struct ui *ui)
{
	const struct listing *listing = &ui->trace;
	const struct graph *graph = ui->snapshot->graph;
	uint32_t needed = CONTEXT_LINES + ui->canvas.height;

	if (!graph || listing->held || listing->for_key || ui_reads_files(ui) ||
	    ui->sheets[VIEW_TRACE].filter || g_hash_table_size(listing->folds) ||
	    listing->fold_depth != INT_MAX)
		return 0;
	return graph->trace->lines->len - MIN(graph->trace->lines->len, needed);
}

/* Page faults are slow once the kernel is traced, and the first key would have to wait for them. */
static void claim_memory(struct listing *listing, struct sheet *sheet)
{
	GArray *arrays[] = { listing->items, sheet->rows };

	for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++) {
		g_array_set_size(arrays[i], TRACE_RECENT_LINES);
		memset(arrays[i]->data, 0,
		       (size_t)TRACE_RECENT_LINES * g_array_get_element_size(arrays[i]));
		g_array_set_size(arrays[i], 0);
	}
}

static void build_trace(struct ui *ui, struct sheet *sheet)
{
	const struct graph *graph = ui->snapshot->graph;
	struct listing *listing = &ui->trace;

	if (!listing->items->data && ui->spec->graph == GRAPH_TRACE)
		claim_memory(listing, sheet);
	/* Lines that are being read must not roll out of the buffer, nor outlive their graph. */
	listing->held &= graph && listing->trace;
	listing->skipped = lines_out_of_reach(ui);
	fill(listing, sheet,
	     listing->held ? listing->trace :
	     graph	   ? graph->trace :
			     NULL,
	     &trace_ops);
	if (!listing->held && !ui_reads_files(ui))
		sheet_move(sheet, INT_MAX);
}

void trace_prepare(struct ui *ui)
{
	ui->trace.for_key = true;
	if (ui->trace.skipped)
		ui->stale |= IN(TRACE);
}

void trace_settle(struct ui *ui)
{
	const struct sheet *sheet = &ui->sheets[VIEW_TRACE];

	ui->trace.for_key = false;
	if (ui->view == VIEW_TRACE && !ui_reads_files(ui) &&
	    sheet->cursor + 1 < (int)sheet->order->len)
		ui->trace.held = true;
}

void trace_follow(struct ui *ui)
{
	ui->trace.held = ui->trace.for_key = false;
	ui_invalidate(ui);
	sheet_move(ui_sheet(ui, VIEW_TRACE), INT_MAX);
}

static void draw_trace(struct ui *ui, struct area area)
{
	struct sheet *sheet = ui_sheet(ui, VIEW_TRACE);
	const char *title = ui->trace.held ? _("Held (f follows): trace") : _("Trace");

	if (!profile_heading(ui, &area, title))
		return;
	if (sheet->rows->len)
		sheet_draw(sheet, area, ui->trace.held || !ui->snapshot->live);
	else if (ui->spec->graph == GRAPH_PROFILE)
		view_hint(area,
			  _("Only sums are being collected, which is lighter.\n\nEnter records "
			    "the single calls too."));
	else
		view_hint(area, _("No line has been recorded."));
}

static void back(struct ui *ui)
{
	if (ui->trace.held)
		trace_follow(ui);
	else
		ui_ascend(ui);
}

const struct view trace_view = { UI_TRACE, SORT_NONE, build_trace, draw_trace, back };

static void build_call(struct ui *ui, struct sheet *sheet)
{
	fill(&ui->call, sheet, ui->calls.opened->trace, &call_ops);
}

static void draw_call(struct ui *ui, struct area area)
{
	calls_describe(ui->calls.opened, &area);
	area_top(&area, area.height > 8);
	sheet_draw(ui_sheet(ui, VIEW_CALL), area, true);
}

const struct view call_view = { UI_CALLS, SORT_NONE, build_call, draw_call, calls_return };

static struct listing *current_listing(struct ui *ui)
{
	return ui->view == VIEW_TRACE ? &ui->trace : &ui->call;
}

static void set_fold(struct listing *listing, const struct listed_line *item, enum fold fold)
{
	g_hash_table_insert(listing->folds, GSIZE_TO_POINTER(item->line->serial),
			    GINT_TO_POINTER(fold));
}

/* Unfolds the calls around a line, and puts the cursor on it. */
static void reveal(struct ui *ui, const struct listed_line *item)
{
	struct listing *listing = current_listing(ui);
	uint64_t serial = item->line->serial;

	while ((item = item_at(listing, item->parent)))
		if (item->folded)
			set_fold(listing, item, FOLD_OPEN);
	listing->held = !ui_reads_files(ui);
	ui_invalidate(ui);
	sheet_select(ui_sheet(ui, ui->view), serial);
}

/* A call opens as its root's direct calls, or unfolded down to where its error began. */
void trace_open_call(struct ui *ui)
{
	struct listing *listing = &ui->call;

	g_hash_table_remove_all(listing->folds);
	listing->fold_depth = 1;
	sheet_rewind(&ui->sheets[VIEW_CALL]);
	ui_show(ui, VIEW_CALL);
	ui_sheet(ui, VIEW_CALL);
	for (uint32_t i = 0; i < listing->items->len; i++) {
		const struct listed_line *item = item_at(listing, i);

		if ((item->end ?: item->line)->marks & MARK_ERROR_ORIGIN) {
			reveal(ui, item);
			return;
		}
	}
}

static const struct listed_line *current_item(struct ui *ui)
{
	const struct row *row = sheet_current(ui_sheet(ui, ui->view));

	return row ? row->item : NULL;
}

/* The entry that the cursor is on, or else the one that it lies in. */
static const struct listed_line *current_entry(struct ui *ui, bool unfolded)
{
	const struct listed_line *item = current_item(ui);

	if (!item || (item->line->kind == LINE_ENTRY && !(unfolded && item->folded)))
		return item;
	return item_at(current_listing(ui), item->parent) ?: item;
}

void trace_fold(struct ui *ui, int fold)
{
	const struct listed_line *item = current_entry(ui, fold == FOLD_CLOSE);
	struct listing *listing = current_listing(ui);

	if (!item)
		return;
	if (fold == FOLD_OPEN || fold == FOLD_CLOSE) {
		set_fold(listing, item, fold);
	} else {
		g_hash_table_remove_all(listing->folds);
		listing->fold_depth = fold == FOLD_OPEN_ALL ? INT_MAX : item->line->depth;
		if (ui->view == VIEW_TRACE && !listing->held && !ui_reads_files(ui)) {
			trace_follow(ui);
			return;
		}
	}
	reveal(ui, item);
}

void trace_enter(struct ui *ui)
{
	const struct listed_line *item = current_entry(ui, false);

	if (item)
		trace_fold(ui, item->folded ? FOLD_OPEN : FOLD_CLOSE);
	else if (ui->spec->graph != GRAPH_TRACE)
		profile_start(ui, GRAPH_TRACE);
}

void trace_longest(struct ui *ui)
{
	const struct listed_line *entry = current_item(ui), *best = NULL;
	const struct listing *listing = current_listing(ui);
	uint64_t longest = 0;

	/* From an exit, the search is among the whole of the trace. */
	if (entry && entry->line->kind != LINE_ENTRY && entry->line->kind != LINE_EXIT)
		return;
	for (uint32_t i = 0; entry && i < listing->items->len; i++) {
		const struct listed_line *item = item_at(listing, i);
		const struct line *end = item->line->kind == LINE_LEAF ? item->line : item->end;

		if (end && (!best || end->duration > longest) &&
		    (entry->line->kind == LINE_EXIT || item_at(listing, item->parent) == entry)) {
			best = item;
			longest = end->duration;
		}
	}
	if (best)
		reveal(ui, best);
}
