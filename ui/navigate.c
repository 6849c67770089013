/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where keys and clicks go, and the actions that work alike in every view. */
#include "ui/actions.h"
#include "ui/views/views.h"

static bool lies_over(enum view_id view)
{
	return views[view]->screen == UI_PICKER;
}

enum view_id ui_base_view(const struct ui *ui)
{
	enum view_id view = ui->view;

	while (lies_over(view))
		view = ui->beneath[view];
	return view;
}

enum ui_screen ui_screen(const struct ui *ui)
{
	return views[ui_base_view(ui)]->screen;
}

void ui_show(struct ui *ui, int view)
{
	if ((int)ui->view != view && lies_over(view))
		ui->beneath[view] = view == VIEW_HELP ? ui->view : ui_base_view(ui);
	if (!lies_over(view))
		ui->last[views[view]->screen] = view;
	ui->view = view;
	ui_invalidate(ui);
}

void ui_show_screen(struct ui *ui, int screen)
{
	picker_leave(ui);
	ui_show(ui, ui->last[screen]);
}

void ui_close_view(struct ui *ui)
{
	ui->view = ui->beneath[ui->view];
	ui_invalidate(ui);
}

void navigate_screens(struct ui *ui, int step)
{
	int count = SCREENS - UI_LATENCY;

	ui_show_screen(ui, UI_LATENCY + (ui_screen(ui) - UI_LATENCY + step + count) % count);
}

void navigate_over(struct ui *ui, int view)
{
	if ((int)ui->view == view) {
		ui_close_view(ui);
		return;
	}
	if (view != VIEW_HELP)
		picker_leave(ui);
	sheet_rewind(&ui->sheets[view]);
	g_clear_pointer(&ui->sheets[view].search, g_free);
	g_clear_pointer(&ui->sheets[view].filter, g_free);
	ui_show(ui, view);
}

void navigate_back(struct ui *ui)
{
	struct sheet *sheet = &ui->sheets[ui->view];

	if (ui_can_cancel(ui))
		ui_cancel(ui);
	else if (ui_is_reading(ui) && !lies_over(ui->view))
		ui->host.stop_reading(ui->host.data);
	else if (sheet->search)
		g_clear_pointer(&sheet->search, g_free);
	else if (sheet->filter)
		g_clear_pointer(&sheet->filter, g_free);
	else if (views[ui->view]->back)
		views[ui->view]->back(ui);
}

static struct sheet *current_sheet(struct ui *ui)
{
	return ui_sheet(ui, ui->view);
}

void navigate_rows(struct ui *ui, int rows)
{
	sheet_move(current_sheet(ui), rows);
}

void navigate_pages(struct ui *ui, int pages)
{
	struct sheet *sheet = current_sheet(ui);
	int rows = pages * MAX(1, sheet->body.height - 1);

	sheet_move(sheet, rows);
	sheet->top += rows;
}

void navigate_fold(struct ui *ui, int fold)
{
	sheet_fold(current_sheet(ui), fold);
}

void navigate_sort(struct ui *ui, int step)
{
	struct sheet *sheet = current_sheet(ui);

	if (step)
		sheet_sort_step(sheet, step);
	else if (sheet->sort != SORT_NONE)
		sheet_sort_by(sheet, sheet->sort, !sheet->inverted);
	else
		sheet_sort_by(sheet, TAG_NAME, true);
}

void ui_ask(struct ui *ui, const char *label, const char *text,
	    void (*accept)(struct ui *ui, const char *text))
{
	struct prompt *prompt = &ui->prompt;

	*prompt = (struct prompt){ prompt->label, prompt->editor, .accept = accept };
	set_text(&prompt->label, label);
	editor_set(&prompt->editor, text ? text : "", true);
}

void ui_confirm(struct ui *ui, const char *question,
		void (*accept)(struct ui *ui, const char *text))
{
	ui_ask(ui, question, NULL, accept);
	ui->prompt.yes_or_no = true;
}

static void change_filter(struct ui *ui, const char *text)
{
	struct sheet *sheet = current_sheet(ui);

	set_text(&sheet->filter, text && *text ? text : NULL);
	ui_invalidate(ui);
}

static void change_search(struct ui *ui, const char *text)
{
	struct sheet *sheet = current_sheet(ui);

	set_text(&sheet->search, text && *text ? text : NULL);
	if (sheet->search)
		sheet_search(sheet, 0);
}

void navigate_match(struct ui *ui, int step)
{
	struct sheet *sheet = current_sheet(ui);

	if (!sheet->search)
		navigate_search(ui);
	else if (!sheet_search(sheet, step))
		ui_say(ui, _("No row holds '%s'."), sheet->search);
}

static void accept_search(struct ui *ui, const char *text)
{
	change_search(ui, text);
	if (*text)
		navigate_match(ui, 0);
}

void navigate_filter(struct ui *ui)
{
	ui_ask(ui, _("Filter:"), current_sheet(ui)->filter, change_filter);
	ui->prompt.change = change_filter;
}

void navigate_search(struct ui *ui)
{
	ui_ask(ui, _("Search:"), current_sheet(ui)->search, accept_search);
	ui->prompt.change = change_search;
}

void navigate_preference(struct ui *ui, int id)
{
	const struct preference *preference = &preference_table[id];

	preferences_cycle(&ui->preferences, id);
	ui_say(ui, "%s: %s", preference->name, preference->choices[ui->preferences.choice[id]]);
}

void navigate_suspend(struct ui *ui)
{
	ui->host.suspend(ui->host.data);
}

static void close_prompt(struct ui *ui, bool accepted)
{
	g_autofree char *text = g_strstrip(g_strdup(ui->prompt.editor.text->str));

	g_clear_pointer(&ui->prompt.label, g_free);
	if (accepted)
		ui->prompt.accept(ui, text);
	else if (ui->prompt.change)
		ui->prompt.change(ui, NULL);
	ui_invalidate(ui);
}

/* Returns false for the keys that work through a prompt. */
static bool prompt_key(struct ui *ui, const char *key)
{
	struct prompt *prompt = &ui->prompt;
	const struct action *action = action_for_key(ui->view, key);

	if (g_str_equal(key, "Ctrl-Z") || g_str_equal(key, "F10"))
		return false;
	if (prompt->yes_or_no)
		close_prompt(ui, !g_ascii_strcasecmp(key, "y"));
	else if (g_str_equal(key, "Enter"))
		close_prompt(ui, true);
	else if (g_str_equal(key, "Esc") || g_str_equal(key, "Ctrl-C"))
		close_prompt(ui, false);
	else if (g_str_equal(key, "Tab") && prompt->complete)
		prompt->complete(ui);
	else if (!editor_key(&prompt->editor, key))
		return !(prompt->change && action && action->flags & ACTION_MOVES);
	else if (prompt->change)
		prompt->change(ui, prompt->editor.text->str);
	return true;
}

static bool type_query(struct ui *ui, const char *key)
{
	g_autofree char *before = g_strdup(ui->query.text->str);

	if (!views[ui->view]->types || (!*before && g_str_equal(key, "?")) ||
	    !editor_key(&ui->query, key))
		return false;
	if (!g_str_equal(before, ui->query.text->str)) {
		sheet_rewind(&ui->sheets[ui->view]);
		ui_invalidate(ui);
	}
	return true;
}

static void begin_input(struct ui *ui)
{
	g_clear_pointer(&ui->notice, g_free);
	ui->changed = true;
	latency_settle(ui);
	trace_prepare(ui);
}

/* The other sheets may show what is selected in this one, but the list of watches never does. */
static void end_input(struct ui *ui, bool in_place)
{
	ui->stale |= in_place ? IN_ALL & ~(1U << ui->view) & ~IN(WATCHES) : IN_ALL;
	trace_settle(ui);
}

/* Returns whether the view's sheet is still as it should be. */
static bool act(struct ui *ui, const char *key)
{
	const struct action *action;

	if (ui->prompt.label ? prompt_key(ui, key) : type_query(ui, key))
		return true;
	action = action_for_key(ui->view, key);
	if (!action)
		return true;
	if (action->flags & ACTION_LIVE && ui_reads_files(ui))
		ui_say(ui, _("That key is for a running measurement, and this is a file."));
	else if (action->run)
		action->run(ui);
	else
		action->run_with(ui, action->argument);
	return action->flags & ACTION_IN_PLACE;
}

void ui_key(struct ui *ui, const char *key)
{
	begin_input(ui);
	end_input(ui, act(ui, key));
}

static bool click(struct ui *ui, int x, int y)
{
	for (unsigned int i = 0; i < ui->hotspots->len; i++) {
		struct hotspot hotspot = g_array_index(ui->hotspots, struct hotspot, i);

		if (!area_holds(hotspot.area, x, y))
			continue;
		/* The digits of the tabs must not be typed into a query. */
		if (!g_ascii_isdigit(*hotspot.key))
			return act(ui, hotspot.key);
		ui_show_screen(ui, *hotspot.key - '0');
		return true;
	}
	if (ui->view == VIEW_FLAME)
		flame_click(ui, x, y);
	else if (!sheet_click(current_sheet(ui), x, y))
		latency_click(ui, x, y);
	return true;
}

void ui_click(struct ui *ui, int x, int y)
{
	begin_input(ui);
	end_input(ui, ui->prompt.label || click(ui, x, y));
}
