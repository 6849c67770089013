/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The history of the selected watch: time runs to the right, and longer calls lie higher. */
#include "ui/views/views.h"
#include "ui/widgets/meter.h"

#include <math.h>

#define LABEL_WIDTH 10
#define WIDEST_CELL 3

struct heat {
	const struct moment *moments;
	int count;
	int low, high; /* the octaves that have calls */
	int merged; /* octaves in a row */
	uint64_t fullest;
};

static uint64_t cell_count(const struct heat *heat, int moment, int row)
{
	int first = heat->low + row * heat->merged;
	uint64_t count = 0;

	for (int octave = first; octave < first + heat->merged && octave <= heat->high; octave++)
		count += heat->moments[moment].octaves[octave];
	return count;
}

/* Returns the number of rows. */
static int measure(struct heat *heat, int height)
{
	int rows;

	heat->low = MOMENT_OCTAVES;
	for (int i = 0; i < heat->count; i++) {
		for (int octave = 0; octave < MOMENT_OCTAVES; octave++) {
			if (heat->moments[i].octaves[octave]) {
				heat->low = MIN(heat->low, octave);
				heat->high = MAX(heat->high, octave);
			}
		}
	}
	if (heat->low > heat->high || height < 1)
		return 0;
	heat->merged = (heat->high - heat->low) / height + 1;
	rows = (heat->high - heat->low) / heat->merged + 1;
	for (int row = 0; row < rows; row++)
		for (int i = 0; i < heat->count; i++)
			heat->fullest = MAX(heat->fullest, cell_count(heat, i, row));
	return rows;
}

static void draw_axis(const struct heat *heat, int width, const char *end, struct area area)
{
	const struct moment *first = heat->moments, *last = first + heat->count - 1;
	struct area line = area_top(&area, 1), ends;

	area_left(&line, LABEL_WIDTH);
	ends = area_left(&line, width);
	area_write_right(&ends, ROLE_FAINT, end);
	if (ends.width > 8)
		area_printf(&ends, ROLE_FAINT, "-%s",
			    text_time(last->end - first->end + first->length).text);
	line = area_top(&area, 1);
	area_left(&line, LABEL_WIDTH);
	area_write(&line, ROLE_FAINT, "1 ");
	for (int step = 1; step <= 5; step++)
		meter_shade(&line, step / 5.0);
	area_printf(&line, ROLE_FAINT, _(" %s calls in %s, on a log scale"),
		    text_count(heat->fullest).text, text_time(last->length).text);
}

void heat_draw(struct ui *ui, struct area area)
{
	const GArray *history = latency_watch(ui)->history;
	int room = MAX(0, area.width - LABEL_WIDTH - 1), rows;
	int cell = CLAMP(room / 60, 1, WIDEST_CELL);
	struct heat heat = { .count = MIN((int)history->len, room / cell) };

	if (heat.count)
		heat.moments = &g_array_index(history, struct moment, history->len - heat.count);
	rows = measure(&heat, area.height - 2);
	if (!rows) {
		view_hint(area, _("No call has ended in the intervals that are in view."));
		return;
	}
	for (int row = rows; row--;) {
		struct area line = area_top(&area, 1), label = area_left(&line, LABEL_WIDTH);
		int octave = heat.low + row * heat.merged;

		area_write_right(&label, ROLE_FAINT, " │");
		area_write_right(&label, ROLE_PLAIN, text_time(UINT64_C(1) << octave >> 1).text);
		for (int i = 0; i < heat.count * cell; i++) {
			uint64_t count = cell_count(&heat, i / cell, row);

			meter_shade(&line, ratio(log1p(count), log1p(heat.fullest)));
		}
	}
	draw_axis(&heat, heat.count * cell, ui->snapshot->live ? _("now") : _("end"), area);
}

const struct view heat_view = { UI_LATENCY, SORT_NONE, NULL, latency_draw, latency_back };
