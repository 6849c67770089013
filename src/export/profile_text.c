/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "export/profile_text.h"

#include <inttypes.h>

#include "model/columns.h"

static void write_header(GString *out, const GPtrArray *chosen)
{
	static const char *const units[COLUMN_NAME] = {
		[COLUMN_TIME] = " (us)", [COLUMN_SHARE] = " (%)"
	};

	g_string_append_c(out, '#');
	for (unsigned int i = 0; i < chosen->len; i++) {
		const struct column *column = chosen->pdata[i];
		g_autofree char *title = g_strconcat(column->title, units[column->unit], NULL);

		g_string_append_printf(out, " %10s", title);
	}
	g_string_append(out, "   Function\n");
}

static void write_value(GString *out, int width, enum column_unit unit, uint64_t value)
{
	struct figure figure;

	if (unit == COLUMN_TIME)
		g_snprintf(figure.text, sizeof(figure.text), "%" PRIu64 ".%03" PRIu64, value / 1000,
			   value % 1000);
	else if (unit == COLUMN_COUNT)
		g_snprintf(figure.text, sizeof(figure.text), "%" PRIu64, value);
	else
		g_snprintf(figure.text, sizeof(figure.text), "%" PRIu64 ".%02" PRIu64, value / 100,
			   value % 100);
	g_string_append_printf(out, "%*s", width, figure.text);
}

bool profile_text_write(GString *out, const struct graph *graph, const struct spec *spec,
			GError **error)
{
	const struct column *order = column_find(spec->sort, error);
	g_autoptr(GPtrArray) chosen = order ? columns_parse(spec->fields, error) : NULL;
	struct column_scale scale = column_scale_of(graph);
	g_autoptr(GPtrArray) rows = NULL;

	if (!chosen)
		return false;
	rows = columns_sort(graph, order);
	write_header(out, chosen);
	for (unsigned int i = 0; i < rows->len; i++) {
		const struct graph_function *row = rows->pdata[i];

		for (unsigned int j = 0; j < chosen->len; j++) {
			const struct column *column = chosen->pdata[j];

			if (j)
				g_string_append_c(out, ' ');
			write_value(out, j ? 10 : 12, column->unit,
				    column->value(&scale, &row->tally));
		}
		g_string_append(out, "   ");
		text_append_printable(out, row->name);
		g_string_append_c(out, '\n');
	}
	return true;
}
