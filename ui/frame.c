/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What surrounds every view: the tabs above it, and the status line and key bar below. */
#include "ui/actions.h"
#include "ui/views/views.h"
#include "ui/widgets/meter.h"

#define NOTICE_MAX_LINES 6
#define HINT_WIDTH 72

static const char *const screen_titles[SCREENS] = {
	[UI_LATENCY] = N_("Latency"),
	[UI_PROFILE] = N_("Profile"),
	[UI_CALLS] = N_("Calls"),
	[UI_TRACE] = N_("Trace"),
};

/* Makes what was written between two states of a line answer to the mouse, and returns it. */
static struct area add_hotspot(struct ui *ui, struct area before, struct area after,
			       const char *key)
{
	struct hotspot hotspot = { area_left(&before, after.x - before.x) };

	g_strlcpy(hotspot.key, key, sizeof(hotspot.key));
	g_array_append_val(ui->hotspots, hotspot);
	return hotspot.area;
}

static void draw_clock(const struct ui *ui, struct area *line)
{
	unsigned int seconds = ui->snapshot->elapsed / NS_PER_S;
	const char *state = ui->snapshot->live ? _("live") : _("ended");
	g_autofree char *text = NULL;

	if (ui->paused)
		state = _("PAUSED");
	else if (ui_reads_files(ui))
		state = _("file");
	else if (!ui->snapshot->watches->len && !ui->snapshot->graph)
		return;
	if (seconds >= 3600)
		text = g_strdup_printf("  %s %u:%02u:%02u", state, seconds / 3600,
				       seconds / 60 % 60, seconds % 60);
	else
		text = g_strdup_printf("  %s %02u:%02u", state, seconds / 60, seconds % 60);
	area_write_right(line, ui->snapshot->live && !ui->paused ? ROLE_GOOD : ROLE_WARNING, text);
}

static void draw_tabs(struct ui *ui, struct area line)
{
	g_autofree char *target = ui_reads_files(ui) ? g_path_get_basename(ui->spec->inputs[0]) :
						       spec_describe_target(ui->spec);
	bool roomy = line.width >= 60;

	area_right(&line, 1);
	area_write(&line, ROLE_STRONG, " fntop ");
	for (enum ui_screen screen = UI_LATENCY; screen < SCREENS; screen++) {
		bool current = screen == views[ui->view]->screen;
		const char key[] = { '0' + screen, 0 };
		struct area start = line;

		area_printf(&line, ROLE_ACCENT, "%c%s", current ? '[' : ' ', key);
		if (roomy || current)
			area_printf(&line, ROLE_PLAIN, " %s", _(screen_titles[screen]));
		area_write(&line, ROLE_PLAIN, current ? "]" : " ");
		start = add_hotspot(ui, start, line, key);
		if (current)
			area_highlight(start);
	}
	draw_clock(ui, &line);
	area_left(&line, 1);
	area_write_right(&line, ROLE_PLAIN, target);
}

static const GArray *offers_here(struct ui *ui)
{
	GArray **offers = &ui->offers[ui->view];

	if (*offers)
		return *offers;
	*offers = g_array_new(FALSE, FALSE, sizeof(struct offer));
	for (const struct action *action = actions; action_exists(action); action++) {
		g_auto(GStrv) keys = action->label ? action_keys(action, ui->view) : NULL;
		struct offer offer = { action };

		if (!keys)
			continue;
		g_strlcpy(offer.key, keys[0], sizeof(offer.key));
		g_array_append_val(*offers, offer);
	}
	return *offers;
}

static bool has_no_data(struct ui *ui)
{
	if (ui->view != ui_base_view(ui) || ui_screen(ui) == UI_CALLS)
		return false;
	return ui_screen(ui) == UI_LATENCY ? !ui_sheet(ui, VIEW_WATCHES)->rows->len :
					     !ui->snapshot->graph;
}

/*
 * Draws the pinned actions or the others, as far as they fit in `line` and then in `next`. Returns
 * the width of all of them.
 */
static int draw_keys(struct ui *ui, struct area line, struct area next, unsigned int pinned)
{
	const GArray *offers = offers_here(ui);
	bool only_starts = !pinned && has_no_data(ui);
	int total = 0;

	for (unsigned int i = 0; i < offers->len; i++) {
		const struct offer *offer = &g_array_index(offers, struct offer, i);
		unsigned int flags = offer->action->flags;
		const char *label;
		struct area start;
		int width;

		if ((flags & ACTION_PINNED) != pinned ||
		    (flags & ACTION_LIVE && ui_reads_files(ui)) ||
		    (only_starts && !(flags & ACTION_STARTS)))
			continue;
		label = _(offer->action->label);
		width = 1 + (int)strlen(offer->key) + 1 + text_columns(label) + 1;
		total += width;
		if (width > line.width)
			line = area_left(&next, next.width);
		if (width > line.width)
			continue;
		start = line;
		area_left(&line, 1);
		area_write(&line, ROLE_ACCENT, offer->key);
		area_left(&line, 1);
		area_write(&line, ROLE_PLAIN, label);
		area_left(&line, 1);
		add_hotspot(ui, start, line, offer->key);
	}
	return total;
}

static void draw_key_bar(struct ui *ui, struct area area)
{
	struct area nowhere = { area.canvas }, last = area_bottom(&area, 1);
	struct area end = area_right(&last, draw_keys(ui, nowhere, nowhere, ACTION_PINNED));

	draw_keys(ui, area.height ? area : nowhere, last, 0);
	draw_keys(ui, end, nowhere, ACTION_PINNED);
}

static void draw_prompt(const struct prompt *prompt, struct area line)
{
	area_left(&line, 1);
	if (prompt->yes_or_no) {
		/* TRANSLATORS: the keys stay y and n. */
		const char *choice = _("(y/n)");
		struct area question = area_left(&line, MIN(text_columns(prompt->label),
							    line.width - text_columns(choice) - 2));

		area_write(&question, ROLE_WARNING, prompt->label);
		area_printf(&line, ROLE_STRONG, " %s", choice);
		area_caret(line);
		return;
	}
	area_printf(&line, ROLE_ACCENT, "%s ", prompt->label);
	editor_draw(&prompt->editor, line);
}

static void draw_health(const struct health *health, struct area line)
{
	g_autofree char *summary = health_summary(health), *method = health_method(health);

	area_write(&line, health->lost || health->unreadable ? ROLE_BAD : ROLE_PLAIN, summary);
	area_left(&line, 2);
	if (health->skipped || health->notes)
		area_write(&line, ROLE_WARNING, _("i Notes  "));
	/* In a narrow window the figures matter more than the words around them. */
	if (text_columns(method) > line.width && health->cost) {
		g_free(method);
		method = g_strdup_printf(_("%s +%s, floor %s"), health->engine ?: "",
					 text_time(health->cost).text,
					 text_time(health->floor).text);
	}
	area_write_right(&line, ROLE_FAINT, method);
}

static void draw_wait(const struct ui *ui, struct area line)
{
	int seconds = ui->waited * TICK_MS / 1000;
	bool counted = ui->steps && !ui->cancelling;

	area_printf(&line, ROLE_WARNING, "%c ", "|/-\\"[ui->waited % 4]);
	if (ui->cancelling)
		area_write(&line, ROLE_WARNING, _("Taking the new hooks off again."));
	else if (counted)
		area_printf(&line, ROLE_WARNING, _("Attaching hooks, %u of %u in %d s."),
			    ui->steps_done, ui->steps, seconds);
	else
		area_printf(&line, ROLE_WARNING, _("Setting up, %d s so far."), seconds);
	if (ui_can_cancel(ui))
		area_printf(&line, ROLE_WARNING, " %s", _("Esc cancels."));
	area_left(&line, 1);
	if (counted)
		meter_progress(&line, ratio(ui->steps_done, ui->steps));
}

static void draw_status(struct ui *ui, struct area line)
{
	const struct health *health = details_health(ui);
	const struct sheet *sheet = &ui->sheets[ui->view];

	area_left(&line, 1);
	area_right(&line, 1);
	if (ui_is_waiting(ui)) {
		draw_wait(ui, line);
		return;
	}
	if (ui_is_reading(ui)) {
		area_printf(&line, ROLE_WARNING, _("Reading, %2.0f%%. Esc stops here. "),
			    ui->newest->progress * 100);
		meter_progress(&line, ui->newest->progress);
		return;
	}
	if (sheet->filter && !ui->prompt.label)
		area_printf(&line, ROLE_WARNING, _("filter: %s  "), sheet->filter);
	if (ui->output->len && ui->view != VIEW_OUTPUT)
		area_write_right(&line, ROLE_ACCENT, _("  O Output"));
	if (health)
		draw_health(health, line);
}

/* It covers the status line and those above, so that nothing moves when it comes and goes. */
static void draw_notice(const struct ui *ui, struct area area)
{
	g_autofree char *text = ui->notice_role == ROLE_BAD ?
					g_strdup_printf(_("Error: %s"), ui->notice) :
					g_strdup(ui->notice);
	g_auto(GStrv) lines = text_wrap(text, area.width - 2);

	area = area_bottom(&area, MIN(list_length(lines), NOTICE_MAX_LINES));
	for (GStrv line = lines; *line && area.height; line++) {
		struct area row = area_top(&area, 1), blank = row;

		area_put(&blank, ROLE_PLAIN, ' ', blank.width);
		area_left(&row, 1);
		area_write(&row, ui->notice_role, *line);
	}
}

const struct canvas *ui_draw(struct ui *ui, int width, int height, bool ascii)
{
	struct area area, status, keys;

	if (width != ui->canvas.width)
		ui_invalidate(ui);
	ui->canvas.ascii = ascii;
	area = canvas_begin(&ui->canvas, width, height);
	g_array_set_size(ui->hotspots, 0);
	latency_settle(ui);
	draw_tabs(ui, area_top(&area, height > 4));
	keys = area_bottom(&area, height >= 20 && width < 160 ? 2 : height > 2 || ui->prompt.label);
	if (ui->prompt.label)
		draw_prompt(&ui->prompt, area_bottom(&keys, 1));
	else
		draw_key_bar(ui, keys);
	status = area_bottom(&area, height > 6);
	views[ui->view]->draw(ui, area);
	draw_status(ui, status);
	if (ui->notice)
		draw_notice(ui, (struct area){ &ui->canvas, 0, 0, width, keys.y });
	ui->changed = false;
	return &ui->canvas;
}

struct area view_heading(struct area *area, const char *title, const char *remark)
{
	struct area line = area_top(area, area->height > 2);

	area_left(&line, 1);
	area_right(&line, 1);
	area_write(&line, ROLE_ACCENT, title);
	area_left(&line, 2);
	if (remark)
		area_write_right(&line, ROLE_FAINT, remark);
	return line;
}

void view_hint(struct area area, const char *text)
{
	area_top(&area, area.height > 4);
	area_left(&area, area.width > 20 ? 3 : 0);
	area.width = MIN(area.width, HINT_WIDTH);
	area_paragraph(&area, ROLE_PLAIN, text);
}
