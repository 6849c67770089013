/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The wall time of the selected watch by state, and the places at which its calls blocked. */
#include "ui/views/views.h"
#include "ui/widgets/meter.h"

#define STATE_WIDTH 20
#define FRAME_WIDTH 38

enum { TAG_TIME, TAG_SHARE, TAG_TIMES, TAG_STATE };

static const struct field fields[] = {
	NAME_FIELD(N_("Left the CPU in"), 30),
	{ N_("State"), TAG_STATE, UNIT_PAINTED, 2, .width = 17 },
	{ N_("Times"), TAG_TIMES, UNIT_COUNT, 3 },
	{ N_("Total"), TAG_TIME, UNIT_TIME, 0 },
	{ N_("Share"), TAG_SHARE, UNIT_SHARE, 1 },
};

static double blockage_number(const void *context, const struct row *row, int tag)
{
	const struct watch *watch =
		sheet_current(&((const struct ui *)context)->sheets[VIEW_WATCHES])->item;
	const struct blockage *blockage = row->item;

	if (tag == TAG_SHARE)
		return ratio(blockage->time, watch->total.sum);
	return tag == TAG_TIMES ? blockage->count : blockage->time;
}

static void paint_state(G_GNUC_UNUSED const void *context, const struct row *row,
			G_GNUC_UNUSED int tag, struct area area)
{
	area_write(&area, ROLE_PLAIN,
		   _(wait_state_name(((const struct blockage *)row->item)->state)));
}

static bool is_way_out(const char *frame)
{
	return strstr(frame, "schedule") || g_str_has_prefix(frame, "irqentry_") ||
	       g_str_has_prefix(frame, "asm_");
}

/* Every such stack begins with the way into the scheduler, so the frames after it name the place. */
static char *name_place(GStrv stack)
{
	if (!stack || !*stack)
		return g_strdup(_("(no stack)"));
	while (stack[1] && is_way_out(*stack))
		stack++;
	return g_strjoinv(" < ", stack);
}

static void build(struct ui *ui, struct sheet *sheet)
{
	static const struct sheet_ops ops = { blockage_number, paint_state };
	const struct watch *watch = latency_watch(ui);

	sheet_begin(sheet, &ops);
	add_fields(sheet, fields);
	for (unsigned int i = 0; watch && i < watch->blockages->len; i++) {
		const struct blockage *blockage = watch->blockages->pdata[i];
		g_autofree char *place = name_place(blockage->stack);
		uint64_t id = blockage->state;

		for (GStrv frame = blockage->stack; frame && *frame; frame++)
			id = row_id(id, *frame);
		sheet_add(sheet, id, ui_keep(ui, sheet, place), blockage);
	}
	sheet_arrange(sheet);
}

void stack_draw(GStrv stack, struct area area)
{
	unsigned int frames = list_length(stack), shown = 0;
	int needed = area.height ? ((int)frames + area.height - 1) / area.height : 0;
	int lanes = CLAMP(needed, 1, MAX(1, area.width / FRAME_WIDTH)), width = area.width / lanes;

	for (int i = 0; i < lanes; i++) {
		struct area column = area_left(&area, width);

		while (shown < frames && column.height) {
			struct area line = area_top(&column, 1);

			area_printf(&line, ROLE_FAINT, "%3u ", shown);
			area_write(&line, ROLE_PLAIN, stack[shown++]);
		}
	}
}

static void draw_state(const struct watch *watch, enum wait_state state, struct area line)
{
	double share = ratio(watch->waits[state], watch->total.sum);
	struct area name = area_left(&line, STATE_WIDTH + 1);

	area_left(&name, 1);
	area_write(&name, watch->waits[state] ? ROLE_PLAIN : ROLE_FAINT, _(wait_state_name(state)));
	area_printf(&line, watch->waits[state] ? ROLE_PLAIN : ROLE_FAINT, "%7s %6s ",
		    text_time(watch->waits[state]).text, unit_format(UNIT_SHARE, share).text);
	meter_bar(&line, ROLE_BAR, share, line.width - 1);
}

void waits_draw(struct ui *ui, struct area area)
{
	const struct watch *watch = latency_watch(ui);
	struct sheet *sheet = ui_sheet(ui, VIEW_WAITS);
	const struct row *row = sheet_current(sheet);

	for (enum wait_state state = 0; state < WAIT_STATES; state++)
		draw_state(watch, state, area_top(&area, 1));
	if (!sheet->rows->len)
		return;
	area_top(&area, 1);
	sheet_draw(
		sheet,
		area_top(&area, MIN(MAX(1, (int)sheet->order->len) + 1, MAX(4, area.height / 2))),
		ui->view == VIEW_WAITS);
	area_top(&area, area.height > 6);
	if (row)
		stack_draw(((const struct blockage *)row->item)->stack, area);
}

void waits_toggle(struct ui *ui)
{
	g_autoptr(spec_t) spec = spec_copy(ui->spec);
	const struct watch *watch = latency_watch(ui);

	if (!latency_name(ui))
		return;
	if (watch && watch->has_waits && ui->latency.pane != VIEW_WAITS) {
		latency_show(ui, VIEW_WAITS);
		return;
	}
	ui_focus(ui, spec, latency_name(ui));
	spec->off_cpu = !spec->off_cpu;
	if (ui_request(ui, spec))
		latency_show(ui, spec->off_cpu ? VIEW_WAITS : VIEW_HISTOGRAM);
}

const struct view waits_view = { UI_LATENCY, TAG_TIME, build, latency_draw, latency_back };
