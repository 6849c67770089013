/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Changes of the spec: asking the host, and living with its answer. */
#include "model/pattern.h"
#include "ui/views/views.h"

#define PATIENCE_TICKS 2

static void replace_spec(struct spec **place, const struct spec *spec)
{
	struct spec *copy = spec_copy(spec);

	if (*place)
		spec_free(*place);
	*place = copy;
}

bool specs_differ(const struct spec *a, const struct spec *b, unsigned int restarts)
{
	g_autofree char *first = spec_fingerprint(a, restarts);
	g_autofree char *second = spec_fingerprint(b, restarts);

	return !g_str_equal(first, second);
}

static void announce_restart(struct ui *ui, const struct spec *old, const struct spec *new)
{
	bool watching = (old->functions || old->pairs) && (new->functions || new->pairs);

	if (old->inputs)
		return;
	if (watching && specs_differ(old, new, RESTARTS_WATCHES | RESTARTS_FOCUS))
		ui_say(ui, _("This changes what is counted, so the totals restart."));
	else if (old->graph && new->graph && specs_differ(old, new, RESTARTS_GRAPH))
		ui_say(ui, _("This changes what is traced, so the profile restarts."));
}

static void send(struct ui *ui, const struct spec *spec)
{
	announce_restart(ui, ui->spec, spec);
	replace_spec(&ui->spec, spec);
	g_queue_push_tail(&ui->pending, spec_copy(ui->spec));
	ui->cancelling = false;
	ui_invalidate(ui);
	ui->host.apply(ui->host.data, ui->spec);
}

static bool traces_everything(const struct spec *spec)
{
	return spec->graph && !spec->inputs && !spec->roots && !spec->only && !spec->pids->len &&
	       !spec->tids->len && !spec->comm && !spec->cgroup && !spec_targets_command(spec);
}

static void send_confirmed(struct ui *ui, G_GNUC_UNUSED const char *text)
{
	send(ui, ui->unconfirmed);
}

bool ui_request(struct ui *ui, const struct spec *spec)
{
	g_autoptr(GError) error = NULL;

	ui->from_picker = false;
	if (!spec_check(spec, &error)) {
		ui_complain(ui, error->message);
		return false;
	}
	if (traces_everything(spec) && !traces_everything(ui->spec)) {
		replace_spec(&ui->unconfirmed, spec);
		ui_confirm(ui,
			   _("Trace every function in every task? The whole machine will slow."),
			   send_confirmed);
		return false;
	}
	send(ui, spec);
	return true;
}

static void drop_descent(struct ui *ui)
{
	g_array_set_size(ui->profile.descents, ui->profile.descents->len - 1);
}

static struct descent *last_descent(const struct ui *ui)
{
	GArray *descents = ui->profile.descents;

	return descents->len ? &g_array_index(descents, struct descent, descents->len - 1) : NULL;
}

/* Takes back what the screens did in the hope of `refused`. */
static void fall_back(struct ui *ui, const struct spec *refused)
{
	struct descent *descent = last_descent(ui);

	if (descent && (refused->graph != ui->accepted->graph ||
			specs_differ(refused, ui->accepted, RESTARTS_GRAPH))) {
		if (descent->graph == ui->accepted->graph && ui_screen(ui) == descent->to &&
		    list_length(descent->roots) <= list_length(refused->roots))
			ui_show(ui, descent->from);
		drop_descent(ui);
	}
	if (list_length(refused->where) > list_length(ui->accepted->where) &&
	    ui->latency.narrowings->len)
		g_ptr_array_set_size(ui->latency.narrowings, ui->latency.narrowings->len - 1);
	ui->calls.of_graph &= ui->accepted->graph != GRAPH_OFF;
	g_clear_pointer(&ui->picker.under, g_free);
	replace_spec(&ui->spec, ui->accepted);
	if (ui->from_picker)
		ui_show(ui, VIEW_PICKER);
}

void ui_spec_answered(struct ui *ui, const GError *error)
{
	g_autoptr(spec_t) answered = g_queue_pop_head(&ui->pending);

	if (!answered)
		return;
	ui->steps = 0;
	if (!error)
		replace_spec(&ui->accepted, answered);
	else if (error->code != ERROR_CANCELLED)
		ui_complain(ui, error->message);
	if (!ui->pending.length) {
		if (error)
			fall_back(ui, answered);
		ui->waited = 0;
		ui->from_picker = false;
		/* The host began without the settings file. */
		if (ui->spec->interval != ui->accepted->interval && !ui_reads_files(ui))
			send(ui, ui->spec);
	}
	ui_invalidate(ui);
}

void ui_set_progress(struct ui *ui, unsigned int done, unsigned int total)
{
	ui->steps_done = done;
	ui->steps = total;
}

bool ui_is_waiting(const struct ui *ui)
{
	return ui->pending.length && ui->waited >= PATIENCE_TICKS;
}

/* In a view that lies over a screen, Esc is needed to leave it. */
bool ui_can_cancel(const struct ui *ui)
{
	return ui_is_waiting(ui) && !ui->cancelling && !ui->prompt.label &&
	       (ui->view == ui_base_view(ui) || (ui->view == VIEW_PICKER && ui->picker.under));
}

static bool measures(const struct spec *spec)
{
	return spec->functions || spec->pairs || spec->graph;
}

void ui_cancel(struct ui *ui)
{
	g_autoptr(spec_t) unwanted = spec_copy(ui->spec);

	ui->host.cancel(ui->host.data);
	fall_back(ui, unwanted);
	/* The host may have finished in the meantime. */
	send(ui, ui->accepted);
	ui->cancelling = true;
	ui->from_picker = false;
	if (ui->view != VIEW_PICKER && !measures(ui->spec) && !ui_reads_files(ui))
		picker_open(ui);
	ui_say(ui, measures(ui->spec) ? _("Cancelled: going back to what ran before.") :
					_("Cancelled: nothing is being measured."));
}

void ui_focus(struct ui *ui, struct spec *spec, const char *watch)
{
	bool in_use = spec->by || spec->where || spec->off_cpu || spec_keeps_calls(spec);

	if (watch && in_use && spec_focuses(spec, watch))
		return;
	g_clear_pointer(&spec->by, g_free);
	g_clear_pointer(&spec->where, g_strfreev);
	spec->off_cpu = false;
	spec->keep &= watch != NULL;
	g_ptr_array_set_size(ui->latency.narrowings, 0);
	set_text(&spec->focus, watch);
}

bool ui_set_root(struct ui *ui, struct spec *spec, const char *pattern)
{
	if (!pattern || list_has(spec->pairs, pattern) || strchr(pattern, ',') ||
	    pattern_is_user(pattern)) {
		ui_complain(ui, _("only a kernel function has a call graph"));
		return false;
	}
	g_clear_pointer(&spec->roots, g_strfreev);
	list_add(&spec->roots, pattern);
	spec->tracer = TRACER_GRAPH;
	if (spec->graph == GRAPH_OFF)
		spec->graph = GRAPH_PROFILE;
	return true;
}

void descent_clear(void *descent)
{
	g_strfreev(((struct descent *)descent)->roots);
}

bool ui_descend(struct ui *ui, const struct spec *spec, enum view_id view)
{
	struct descent descent = {
		.roots = g_strdupv(ui->spec->roots),
		.graph = ui->spec->graph,
		.from = ui_base_view(ui),
		.to = views[view]->screen,
	};

	if (!ui_request(ui, spec)) {
		descent_clear(&descent);
		return false;
	}
	g_array_append_val(ui->profile.descents, descent);
	sheet_rewind(&ui->sheets[view]);
	ui_show(ui, view);
	return true;
}

bool ui_ascend(struct ui *ui)
{
	const struct descent *descent = last_descent(ui);
	g_autoptr(spec_t) spec = spec_copy(ui->spec);

	/* Live totals are lost on the way up, so only the screen that went down may do it. */
	if (!descent || (descent->to != views[ui->view]->screen && !ui_reads_files(ui)))
		return false;
	g_strfreev(spec->roots);
	spec->roots = g_strdupv(descent->roots);
	spec->graph = descent->graph;
	spec->light &= spec->roots != NULL;
	ui_show(ui, descent->from);
	drop_descent(ui);
	if (ui_request(ui, spec) && spec->graph == GRAPH_OFF) {
		ui->calls.of_graph = false;
		ui_say(ui, _("The graph has stopped, and costs nothing any more."));
	}
	return true;
}

bool setting_is_for_view(const struct setting *setting)
{
	return !setting->restarts && setting->group != GROUP_RUN &&
	       setting->group != GROUP_INTERNAL && setting->group != GROUP_WATCH;
}

void setting_copy(struct spec *to, const struct spec *from, const struct setting *setting)
{
	g_auto(GStrv) texts = spec_get(from, setting);

	spec_unset(to, setting);
	for (GStrv text = texts; text && *text; text++)
		spec_set(to, setting, *text, NULL);
}

void request_toggle(struct ui *ui, int offset)
{
	g_autoptr(spec_t) spec = spec_copy(ui->spec);

	G_STRUCT_MEMBER(bool, spec, offset) ^= true;
	ui_request(ui, spec);
}

void request_reset(struct ui *ui)
{
	if (ui->started && !ui->newest->live) {
		ui_complain(ui, _("nothing is being counted, so these totals stay"));
		return;
	}
	ui->host.reset(ui->host.data);
	ui_say(ui, _("The counts start again from zero."));
}
