/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Pages of text: the help, the details of a measurement, and a launched command's output. */
#include "ui/actions.h"
#include "ui/views/views.h"

#define KEYS_WIDTH 18

/* A row whose item is not NULL is a heading. */
static void paint(const void *context, const struct row *row, G_GNUC_UNUSED int tag,
		  struct area line)
{
	const struct ui *ui = context;
	const struct sheet *sheet = &ui->sheets[ui->view];

	area_write(&line,
		   sheet_matches(sheet, row, sheet->search) ? ROLE_WARNING :
		   row->item				    ? ROLE_ACCENT :
							      ROLE_PLAIN,
		   row->name);
}

static const struct sheet_ops page_ops = { .paint = paint };

static void add_line(struct ui *ui, struct sheet *sheet, const char *text, bool heading)
{
	sheet_add(sheet, sheet->rows->len, ui_keep(ui, sheet, text), heading ? sheet : NULL);
}

static void add_heading(struct ui *ui, struct sheet *sheet, const char *text)
{
	if (sheet->rows->len)
		add_line(ui, sheet, "", false);
	add_line(ui, sheet, text, true);
}

/* Adds a term, and its text wrapped beside it from column `indent` on. */
static void add_item(struct ui *ui, struct sheet *sheet, const char *term, int indent,
		     const char *text)
{
	g_auto(GStrv) lines = text_wrap(text, MAX(20, ui->canvas.width - indent - 2));

	for (GStrv line = lines; *line; line++, term = "") {
		g_autofree char *whole = g_strdup_printf(
			"%s%*s%s", term, MAX(0, indent - text_columns(term)), "", *line);

		add_line(ui, sheet, whole, false);
	}
}

static void add_action(struct ui *ui, struct sheet *sheet, const char *keys, const char *help)
{
	g_autofree char *term = g_strconcat("  ", keys, " ", NULL);

	add_item(ui, sheet, term, KEYS_WIDTH, _(help));
}

static void add_terms(struct ui *ui, struct sheet *sheet)
{
	add_heading(ui, sheet, _("What the figures mean"));
	add_action(ui, sheet, "p50 p99",
		   N_("Half of the calls, and 99 in 100, took no longer than this"));
	for (const struct column *column = columns; column->value; column++)
		add_action(ui, sheet, _(column->title), column->help);
	add_action(ui, sheet, "+ ! # * @ $",
		   N_("In a trace: over 10us, 100us, 1ms, 10ms, 100ms, 1s"));
	add_action(ui, sheet, "irq sirq", N_("In a trace: inside a hard or a soft interrupt"));
	add_action(ui, sheet, "*task", N_("In a trace: another task than on the line before"));
}

static void build_help(struct ui *ui, struct sheet *sheet)
{
	const char *heading = NULL;

	sheet_begin(sheet, &page_ops);
	add_heading(ui, sheet, _("Keys that work here"));
	for (const struct action *action = actions; action_exists(action); action++) {
		g_auto(GStrv) keys = action_keys(action, ui->beneath[VIEW_HELP]);
		g_autofree char *text = keys ? g_strjoinv(" ", keys) : NULL;

		if (text)
			add_action(ui, sheet, text, action->help);
	}
	add_terms(ui, sheet);
	for (const struct action *action = actions; action_exists(action); action++) {
		if (!action->keys)
			heading = _(action->label);
		if (!action->keys || action->scope & 1U << ui->beneath[VIEW_HELP])
			continue;
		if (heading)
			add_heading(ui, sheet, g_steal_pointer(&heading));
		add_action(ui, sheet, action->keys, action->help);
	}
	sheet_arrange(sheet);
}

static void draw_page(struct ui *ui, struct area area)
{
	sheet_draw(ui_sheet(ui, ui->view), area, false);
}

const struct view help_view = { UI_PICKER, SORT_NONE, build_help, draw_page, ui_close_view };

static const struct watch *described_watch(struct ui *ui)
{
	bool of_watch =
		ui_screen(ui) == UI_LATENCY || (ui_screen(ui) == UI_CALLS && !ui->calls.of_graph);

	return of_watch ? latency_watch(ui) : NULL;
}

const struct health *details_health(struct ui *ui)
{
	if (described_watch(ui))
		return &described_watch(ui)->health;
	return ui->snapshot->graph && ui_screen(ui) != UI_LATENCY ? &ui->snapshot->graph->health :
								    NULL;
}

static void add_list(struct ui *ui, struct sheet *sheet, const char *heading, GStrv list)
{
	if (list_length(list))
		add_heading(ui, sheet, heading);
	for (GStrv item = list; item && *item; item++)
		add_item(ui, sheet, "", 2, *item);
}

static void add_run(struct ui *ui, struct sheet *sheet)
{
	const struct snapshot *snapshot = ui->snapshot;
	g_autoptr(GDateTime) start =
		g_date_time_new_from_unix_local(snapshot->started / G_USEC_PER_SEC);
	g_autofree char *time =
		start && snapshot->started ? g_date_time_format(start, "%F %T") : NULL;
	g_autofree char *target = spec_describe_target(snapshot->spec);
	const char *const facts[][2] = { { _("Target"), target },
					 { _("Kernel"), snapshot->kernel },
					 { _("Host"), snapshot->host },
					 { _("Started"), time } };

	add_heading(ui, sheet, _("This run"));
	for (size_t i = 0; i < G_N_ELEMENTS(facts); i++) {
		g_autofree char *term = g_strconcat("  ", facts[i][0], " ", NULL);

		if (facts[i][1] && *facts[i][1])
			add_item(ui, sheet, term, KEYS_WIDTH, facts[i][1]);
	}
}

static void build_details(struct ui *ui, struct sheet *sheet)
{
	const struct health *health = details_health(ui);

	sheet_begin(sheet, &page_ops);
	add_run(ui, sheet);
	if (health) {
		g_autofree char *summary = health_summary(health), *method = health_method(health);

		add_list(ui, sheet, _("How it is measured"),
			 (char *[]){ summary, method, health->reason, NULL });
		add_list(ui, sheet, _("Notes"), health->notes);
		add_list(ui, sheet, _("Not hooked"), health->skipped);
	}
	if (described_watch(ui))
		add_list(ui, sheet, _("Hooked"), described_watch(ui)->members);
	sheet_arrange(sheet);
}

const struct view details_view = { UI_PICKER, SORT_NONE, build_details, draw_page, ui_close_view };

static void build_output(struct ui *ui, struct sheet *sheet)
{
	g_autoptr(GString) text = g_string_new_len(ui->output->str, ui->output->len);
	bool follows = sheet->cursor + 1 >= (int)sheet->order->len || !sheet->touched;

	sheet_begin(sheet, &page_ops);
	add_heading(ui, sheet,
		    text->len ? _("The command's output") : _("No command has written anything."));
	for (size_t i = 0; i < text->len; i++) {
		if (text->str[i] == '\r')
			text->str[i] = text->str[i + 1] == '\n' ? ' ' : '\n';
		else if (text->str[i] == '\t' || !text->str[i])
			text->str[i] = ' ';
	}
	add_item(ui, sheet, "", 0, g_strchomp(text->str));
	sheet_arrange(sheet);
	if (follows)
		sheet_move(sheet, INT_MAX);
}

const struct view output_view = { UI_PICKER, SORT_NONE, build_output, draw_page, ui_close_view };
