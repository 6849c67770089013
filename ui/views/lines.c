/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One line of a trace, as cells. */
#include "model/record.h"
#include "ui/spelling.h"
#include "ui/views/views.h"

#define TASK_WIDTH 17
#define WIDE_WINDOW 120

/* The kernel's own signs for long calls. */
static const struct {
	uint64_t from;
	char sign;
	enum role role;
} delays[] = {
	{ NS_PER_S, '$', ROLE_BAD },
	{ 100 * NS_PER_MS, '@', ROLE_BAD },
	{ 10 * NS_PER_MS, '*', ROLE_BAD },
	{ NS_PER_MS, '#', ROLE_WARNING },
	{ 100 * NS_PER_US, '!', ROLE_WARNING },
	{ 10 * NS_PER_US, '+', ROLE_STRONG },
	{ 0, ' ', ROLE_PLAIN },
};

struct painter {
	const struct spec *spec;
	const struct sheet *sheet;
	bool everything; /* whatever the line holds is shown, asked for or not */
};

/* The line that says how a call ended. */
static const struct line *ending(const struct listed_line *item)
{
	if (item->line->kind == LINE_ENTRY)
		return item->end;
	return item->line->kind == LINE_EXIT || item->line->kind == LINE_LEAF ? item->line : NULL;
}

static void draw_duration(const struct listed_line *item, struct area *area)
{
	const struct line *end = ending(item);
	const struct line *line = item->line;
	struct area cell = area_left(area, 8);
	bool interrupt = line->context & (CONTEXT_HARDIRQ | CONTEXT_NMI);
	size_t i = 0;

	if (end && end->duration != DURATION_UNKNOWN) {
		while (end->duration < delays[i].from)
			i++;
		area_printf(&cell, line->kind == LINE_EXIT ? ROLE_FAINT : delays[i].role, "%c%7s",
			    delays[i].sign, text_time(end->duration).text);
	}
	area_write(area, ROLE_WARNING,
		   interrupt			   ? " irq" :
		   line->context & CONTEXT_SOFTIRQ ? " sirq" :
						     "");
	area_left(area, cell.x + cell.width + 5 - area->x);
	area_write(area, ROLE_FAINT, "│ ");
}

static void draw_result(const struct painter *painter, const struct line *end, struct area *area)
{
	bool failed = end->marks & MARK_FAILED;
	enum role role = !failed		       ? ROLE_FAINT :
			 end->marks & MARK_ERROR_CHAIN ? ROLE_BAD :
			 painter->spec->errors	       ? ROLE_FAINT :
							 ROLE_WARNING;

	if (end->marks & MARK_RESULT && painter->spec->retval_hex)
		area_printf(area, role, " = 0x%" G_GINT64_MODIFIER "x", end->result);
	else if (end->result_text &&
		 (painter->everything || painter->spec->retval || painter->spec->errors))
		area_printf(area, role, " = %s", end->result_text);
	if (end->marks & MARK_ERROR_ORIGIN)
		area_write(area, ROLE_BAD, _(" <== origin"));
	else if (end->marks & MARK_ERROR_CHAIN)
		area_write(area, ROLE_BAD, " <==");
}

static void draw_call(const struct painter *painter, const struct row *row, enum role role,
		      struct area area)
{
	const struct listed_line *item = row->item;
	const struct line *line = item->line;
	const struct spec *spec = painter->spec;

	if (line->kind == LINE_EXIT) {
		area_write(&area, ROLE_PLAIN, "}");
		if (spec->tail || item->parent == ROW_NONE || item->new_task)
			area_printf(&area, role == ROLE_WARNING ? role : ROLE_FAINT, " %s",
				    row->name);
		draw_result(painter, line, &area);
		return;
	}
	area_write(&area, role, row->name);
	if (line->kind != LINE_FUNCTION) {
		area_printf(&area, ROLE_FAINT, "(%s)",
			    line->text && (spec->args || painter->everything) ? line->text : "");
		area_write(&area, item->folded ? ROLE_ACCENT : ROLE_PLAIN,
			   line->kind == LINE_LEAF ? ";" :
			   item->folded		   ? " {...}" :
						     " {");
	}
	if (ending(item) &&
	    (line->kind == LINE_LEAF || item->folded || ending(item)->marks & MARK_FAILED))
		draw_result(painter, ending(item), &area);
	if (line->caller && (spec->retaddr || painter->everything || line->kind == LINE_FUNCTION))
		area_printf(&area, ROLE_FAINT, " <-%s", line->caller);
}

static void draw_remark(const struct line *line, struct area area)
{
	g_autoptr(GString) text = g_string_new(line->text);

	g_string_replace(text, "\n", " < ", 0);
	if (line->kind == LINE_LOSS && line->duration)
		area_printf(&area, ROLE_BAD, _("*** %s records were lost here ***"),
			    text_count(line->duration).text);
	else if (line->kind == LINE_LOSS)
		area_write(&area, ROLE_BAD, _("*** records were lost here ***"));
	else if (line->kind == LINE_SWITCH)
		area_printf(&area, ROLE_ACCENT, _("=> leaves the CPU to %s"), text->str);
	else
		area_printf(&area, ROLE_FAINT, "/* %s */", text->str);
}

static void draw_line(const struct painter *painter, const struct row *row, struct area area)
{
	const struct listed_line *item = row->item;
	const struct line *line = item->line, *end = ending(item);
	const struct listed_line *current = sheet_current(painter->sheet)->item;
	enum role role = ROLE_PLAIN;
	int outdent;

	draw_duration(item, &area);
	/* A deep trace slides left in steps, so that the names near the cursor stay in view. */
	outdent = MAX(0, current->line->depth - area.width / 5) / 4 * 4;
	area_put(&area, ROLE_FAINT, '<', line->depth < outdent);
	area_left(&area, MIN(2 * (line->depth - outdent), area.width * 2 / 3));
	if (end && end->marks & MARK_FAILED && painter->spec->errors)
		role = end->marks & MARK_ERROR_CHAIN ? ROLE_BAD : ROLE_FAINT;
	if (sheet_matches(painter->sheet, row, painter->sheet->search))
		role = ROLE_WARNING;
	if (line->kind <= LINE_FUNCTION)
		draw_call(painter, row, role, area);
	else
		draw_remark(line, area);
}

static void draw_origin(const struct spec *spec, const struct listed_line *item, struct area *area)
{
	const struct line *line = item->line;
	g_autofree char *task = g_strdup_printf("%s-%d", line->task ?: "", line->tid);
	struct area cell;

	if (spec->verbose || area->width >= WIDE_WINDOW)
		area_printf(area, ROLE_FAINT, "%12.6f ", (double)line->time / NS_PER_S);
	area_printf(area, ROLE_FAINT, "%2u ", line->cpu);
	if (spec->verbose || spec->irq_info)
		area_printf(area, ROLE_FAINT, "%02x/%x ", line->context, line->preempt_count);
	if (area->width < 3 * TASK_WIDTH || (!line->task && !line->tid))
		return;
	cell = area_left(area, TASK_WIDTH);
	area_put(&cell, ROLE_ACCENT, item->new_task ? '*' : ' ', 1);
	area_write(&cell, item->new_task ? ROLE_ACCENT : ROLE_FAINT, task);
}

static void paint_trace(const void *context, const struct row *row, G_GNUC_UNUSED int tag,
			struct area area)
{
	const struct ui *ui = context;
	const struct painter painter = { ui->spec, &ui->sheets[VIEW_TRACE], ui_reads_files(ui) };

	draw_origin(ui->spec, row->item, &area);
	draw_line(&painter, row, area);
}

static void paint_call(const void *context, const struct row *row, G_GNUC_UNUSED int tag,
		       struct area area)
{
	const struct ui *ui = context;

	draw_line(&(struct painter){ ui->spec, &ui->sheets[VIEW_CALL], true }, row, area);
}

static bool line_matches(const struct row *row, const char *text)
{
	const struct line *line = ((const struct listed_line *)row->item)->line;

	return holds_text(line->text, text) || holds_text(line->task, text) ||
	       holds_text(line->result_text, text);
}

const struct sheet_ops trace_ops = { .paint = paint_trace, .matches = line_matches };
const struct sheet_ops call_ops = { .paint = paint_call, .matches = line_matches };
