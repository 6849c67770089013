/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Single kept calls: those of the selected watch, or those of the graph, which have trees. */
#include "ui/spelling.h"
#include "ui/views/views.h"

enum { TAG_DURATION, TAG_START, TAG_TID, TAG_CPU, TAG_TASK, TAG_RESULT };

static const struct field fields[] = {
	{ N_("Took"), TAG_DURATION, UNIT_TIME, 0 },
	{ N_("At"), TAG_START, UNIT_TIME, 3 },
	{ N_("CPU"), TAG_CPU, UNIT_ID, 5 },
	{ N_("TID"), TAG_TID, UNIT_ID, 4, .width = 7 },
	{ N_("Task"), TAG_TASK, UNIT_PAINTED, 1, .width = 12, .stretch = 3 },
	{ N_("Result"), TAG_RESULT, UNIT_PAINTED, 2, .width = 11, .stretch = 9 },
	NAME_FIELD(N_("Call"), 22),
};

void calls_clear(struct calls *calls)
{
	g_clear_pointer(&calls->opened, call_unref);
	g_clear_pointer(&calls->contrast, contrast_free);
}

static bool shows_graph(struct ui *ui)
{
	return ui->calls.of_graph || !latency_name(ui);
}

const GPtrArray *calls_kept(struct ui *ui)
{
	if (shows_graph(ui))
		return ui->snapshot->graph ? ui->snapshot->graph->calls : NULL;
	return latency_watch(ui) ? latency_watch(ui)->calls : NULL;
}

bool calls_have_trees(struct ui *ui)
{
	const GPtrArray *calls = calls_kept(ui);

	if (calls && calls->len && ((const struct call *)calls->pdata[0])->trace)
		return true;
	return shows_graph(ui) && ui->spec->graph && spec_keeps_calls(ui->spec);
}

static double call_number(G_GNUC_UNUSED const void *context, const struct row *row, int tag)
{
	const struct call *call = row->item;

	if (tag == TAG_DURATION || tag == TAG_START)
		return tag == TAG_DURATION ? call->duration : call->time;
	return tag == TAG_CPU ? (double)call->cpu : call->tid;
}

static void paint(G_GNUC_UNUSED const void *context, const struct row *row, int tag,
		  struct area area)
{
	const struct call *call = row->item;

	if (tag == TAG_TASK)
		area_write(&area, ROLE_PLAIN, call->task ?: "");
	else
		area_write(&area, call->failed ? ROLE_BAD : ROLE_PLAIN, call->result ?: "");
}

static void write_arguments(G_GNUC_UNUSED const void *context, const struct row *row,
			    struct area area)
{
	const struct call *call = row->item;

	if (call->arguments)
		area_printf(&area, ROLE_FAINT, "(%s)", call->arguments);
}

static bool call_matches(const struct row *row, const char *text)
{
	const struct call *call = row->item;

	return holds_text(call->task, text) || holds_text(call->arguments, text) ||
	       holds_text(call->result, text);
}

static void build(struct ui *ui, struct sheet *sheet)
{
	static const struct sheet_ops ops = { call_number, paint, write_arguments, call_matches };
	const GPtrArray *calls = calls_kept(ui);
	const struct bar *range = &ui->calls.range;

	sheet_begin(sheet, &ops);
	add_fields(sheet, fields);
	for (unsigned int i = 0; calls && i < calls->len; i++) {
		const struct call *call = calls->pdata[i];

		if ((range->high &&
		     (call->duration < range->low || call->duration >= range->high)) ||
		    (ui->spec->errors && !call->failed))
			continue;
		sheet_add(sheet, row_id_below(row_id_below(call->time, call->tid), call->duration),
			  call->function ?: "", call);
	}
	sheet_arrange(sheet);
}

void calls_describe(const struct call *call, struct area *area)
{
	g_autofree char *text =
		g_strdup_printf("%s(%s)%s%s", call->function ?: "", call->arguments ?: "",
				call->result ? " = " : "", call->result ?: "");
	struct area line = area_top(area, 1), inset = *area;

	area_printf(&line, ROLE_ACCENT, _(" %s in %s (%d) on CPU %u, %s into the run"),
		    text_time(call->duration).text, call->task ?: "?", call->tid, call->cpu,
		    text_time(call->time).text);
	area_left(&inset, 1);
	inset.height = MIN(inset.height, 3);
	area_paragraph(&inset, ROLE_PLAIN, text);
	area_top(area, inset.y - area->y);
}

static char *describe_list(struct ui *ui)
{
	g_autofree char *roots = ui->spec->roots ? g_strjoinv(", ", ui->spec->roots) : NULL;
	const char *subject = shows_graph(ui) ? roots ?: _("the graph's roots") : latency_name(ui);
	const struct bar *range = &ui->calls.range;
	GString *text = g_string_new(NULL);

	g_string_printf(text, ui->spec->errors ? _("Failed calls of %s") : _("Calls of %s"),
			subject);
	if (range->high)
		g_string_append_printf(text, ", %s - %s", text_time(range->low).text,
				       range->high == UINT64_MAX ? "..." :
								   text_time(range->high).text);
	return g_string_free(text, FALSE);
}

static const char *explain_absence(struct ui *ui)
{
	const GPtrArray *calls = calls_kept(ui);

	if (calls && calls->len && ui->calls.range.high)
		return _(
			"No kept call lies in this bucket yet. Calls are kept from now on, as they "
			"end. a shows those of the other buckets.");
	if (ui->started && !ui->snapshot->live && !ui->pending.length &&
	    (!ui_reads_files(ui) || spec_keeps_calls(ui->spec)))
		return _("No such call was kept.");
	if (spec_keeps_calls(ui->spec))
		return _("Calls are kept from now on, as they end. None has yet.");
	return _(
		"No single calls are kept, and changing screen starts nothing.\n\nEnter keeps the "
		"slowest calls and a few of each bucket, with task, arguments, result and stack. E "
		"keeps those that fail.");
}

static void draw(struct ui *ui, struct area area)
{
	struct sheet *sheet = ui_sheet(ui, VIEW_CALLS);
	const struct row *row = sheet_current(sheet);
	g_autofree char *title = describe_list(ui);

	view_heading(&area, title,
		     calls_have_trees(ui) && !ui_reads_files(ui) ?
			     _("with trees: the tracer lengthens these calls") :
			     NULL);
	if (!sheet->rows->len) {
		view_hint(area, explain_absence(ui));
		return;
	}
	sheet_draw(sheet, area_top(&area, MAX(2, area.height * 11 / 20)), true);
	area_top(&area, 1);
	if (!row)
		return;
	calls_describe(row->item, &area);
	stack_draw(((const struct call *)row->item)->stack, area);
}

static bool request_calls(struct ui *ui, struct spec *spec)
{
	if (!shows_graph(ui))
		ui_focus(ui, spec, latency_name(ui));
	else if (!spec->graph && !ui->snapshot->graph) {
		ui_complain(ui, _("nothing is watched; on screen 1, a picks a function"));
		return false;
	}
	sheet_rewind(&ui->sheets[VIEW_CALLS]);
	ui_show(ui, VIEW_CALLS);
	return true;
}

void calls_keep(struct ui *ui, const struct bar *range)
{
	g_autoptr(spec_t) spec = spec_copy(ui->spec);

	ui->calls.range = *range;
	ui->calls.of_graph &= ui->view == VIEW_CALLS;
	if (!request_calls(ui, spec))
		return;
	spec->keep = true;
	spec->errors = false;
	ui_request(ui, spec);
}

bool calls_request_trees(struct ui *ui)
{
	g_autoptr(spec_t) spec = spec_copy(ui->spec);

	if (shows_graph(ui)) {
		calls_keep(ui, &(struct bar){ 0 });
		return calls_have_trees(ui);
	}
	spec->keep |= !spec->errors;
	if (!ui_set_root(ui, spec, latency_name(ui)) || !ui_descend(ui, spec, VIEW_CALLS))
		return false;
	ui->calls.of_graph = true;
	ui->calls.range = (struct bar){ 0 };
	if (!ui_reads_files(ui))
		ui_say(ui,
		       _("Each call is now traced in full, which makes it much slower. Esc stops that."));
	return true;
}

void calls_open(struct ui *ui)
{
	const struct row *row = sheet_current(ui_sheet(ui, VIEW_CALLS));
	struct call *call = row ? (struct call *)row->item : NULL;

	if (call && call->trace) {
		g_clear_pointer(&ui->calls.opened, call_unref);
		ui->calls.opened = call_ref(call);
		trace_open_call(ui);
	} else if (!call && !spec_keeps_calls(ui->spec)) {
		calls_keep(ui, &(struct bar){ 0 });
	} else if (!calls_have_trees(ui)) {
		calls_request_trees(ui);
	}
}

void calls_show_all(struct ui *ui)
{
	ui->calls.range = (struct bar){ 0 };
}

void calls_toggle_errors(struct ui *ui)
{
	g_autoptr(spec_t) spec = spec_copy(ui->spec);
	bool wanted = !spec->errors || ui->view != VIEW_CALLS;

	if (ui->view != VIEW_CALLS)
		ui->calls.of_graph = ui_screen(ui) != UI_LATENCY;
	if (!request_calls(ui, spec))
		return;
	spec->errors = wanted;
	calls_show_all(ui);
	ui_request(ui, spec);
}

void calls_return(struct ui *ui)
{
	ui_show(ui, VIEW_CALLS);
}

static void back(struct ui *ui)
{
	if (!ui_ascend(ui))
		ui_show_screen(ui,
			       shows_graph(ui) && ui->snapshot->graph ? UI_PROFILE : UI_LATENCY);
}

const struct view calls_view = { UI_CALLS, TAG_DURATION, build, draw, back };
