/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Fits a sheet's fields to the window, and draws the rows that are in view. */
#include "ui/widgets/sheet.h"

#include <math.h>

#define NAME_LEAST 16
#define NAME_AMPLE 44
#define INDENT 2

static const int unit_widths[] = {
	[UNIT_TIME] = 6, [UNIT_COUNT] = 6,	 [UNIT_RATE] = 6,	  [UNIT_SHARE] = 6,
	[UNIT_ID] = 3,	 [UNIT_TIME_CHANGE] = 7, [UNIT_SHARE_CHANGE] = 7,
};

struct figure unit_format(enum unit unit, double number)
{
	uint64_t size = fabs(number) < 0x1p63 ? (uint64_t)llround(fabs(number)) : UINT64_MAX;
	struct figure figure = { "" };
	char *text = figure.text;

	if (isnan(number))
		g_strlcpy(text, "-", sizeof(figure));
	else if (unit == UNIT_TIME)
		figure = text_time(size);
	else if (unit == UNIT_TIME_CHANGE)
		g_snprintf(text, sizeof(figure), "%c%s", number < 0 ? '-' : '+',
			   text_time(size).text);
	else if (unit == UNIT_SHARE && number > 0 && number < 0.001)
		g_strlcpy(text, "<0.1%", sizeof(figure));
	else if (unit == UNIT_SHARE)
		g_snprintf(text, sizeof(figure), "%.1f%%", number * 100);
	else if (unit == UNIT_SHARE_CHANGE && number < 9)
		g_snprintf(text, sizeof(figure), "%+.0f%%", number * 100);
	else if (unit == UNIT_SHARE_CHANGE)
		g_snprintf(text, sizeof(figure), "x%s", text_count(size + 1).text);
	else if (unit == UNIT_RATE && number < 10 && fabs(number - size) >= 0.05)
		g_snprintf(text, sizeof(figure), "%.1f", number);
	else if (unit == UNIT_ID || (unit == UNIT_COUNT && size < 1000000))
		g_snprintf(text, sizeof(figure), "%" G_GUINT64_FORMAT, size);
	else
		figure = text_count(size);
	return figure;
}

/* With the blank that parts it from the field before, which also holds the sign of the sort. */
static int least_width(const struct sheet *sheet, const struct field *field)
{
	int width = MAX(field->width, unit_widths[field->unit]);

	if (field->unit == UNIT_NAME)
		width = MAX(width, NAME_LEAST);
	return 1 + MAX(width, text_columns(_(field->title)) + (field->tag == sheet->sort)) +
	       (field->unit == UNIT_PAINTED);
}

/* Drops fields until the rest fit, and returns the columns that are left over. */
static int drop_fields(const struct sheet *sheet, int *widths, int spare)
{
	while (spare < 0) {
		int worst = -1;

		for (int i = 0; i < sheet->field_count; i++) {
			const struct field *field = &sheet->fields[i];

			if (widths[i] && field->unit != UNIT_NAME && field->tag != sheet->sort &&
			    (worst < 0 || field->luxury >= sheet->fields[worst].luxury))
				worst = i;
		}
		if (worst < 0)
			break;
		spare += widths[worst];
		widths[worst] = 0;
	}
	return spare;
}

static void fit_fields(const struct sheet *sheet, int *widths, int spare)
{
	int name = 0, gift;

	for (int i = 0; i < sheet->field_count; i++) {
		widths[i] = least_width(sheet, &sheet->fields[i]);
		spare -= widths[i];
		if (sheet->fields[i].unit == UNIT_NAME)
			name = i;
	}
	spare = drop_fields(sheet, widths, spare);
	gift = MIN(spare, MAX(0, MIN(spare / 2, NAME_AMPLE - widths[name])));
	widths[name] = MAX(0, widths[name] + gift);
	spare -= gift;
	/* A wide window first gives the figures more air, and then stretches the pictures. */
	for (int i = 0; spare > 2 * sheet->field_count && i < sheet->field_count; i++) {
		gift = widths[i] ? 2 : 0;
		widths[i] += gift;
		spare -= gift;
	}
	for (int i = 0; i < sheet->field_count; i++) {
		gift = widths[i] ? MIN(spare, sheet->fields[i].stretch) : 0;
		widths[i] += gift;
		spare -= gift;
	}
	widths[name] += spare;
}

static void draw_header(struct sheet *sheet, const int *widths, struct area line)
{
	for (int i = 0; i < sheet->field_count; i++) {
		const struct field *field = &sheet->fields[i];
		struct area cell = sheet->headers[i] = area_left(&line, widths[i]);
		bool sorted = field->tag == sheet->sort;
		bool rising = sheet->inverted != (field->tag == TAG_NAME);
		g_autofree char *title =
			g_strconcat(sorted ? (rising ? "▲" : "▼") : "", _(field->title), NULL);

		area_left(&cell, !!i + (field->unit == UNIT_PAINTED));
		if (field->unit == UNIT_NAME || field->unit == UNIT_PAINTED)
			area_write(&cell, sorted ? ROLE_ACCENT : ROLE_STRONG, title);
		else
			area_write_right(&cell, sorted ? ROLE_ACCENT : ROLE_STRONG, title);
	}
}

/* `outdent` levels are left out, so that the names of a deep tree stay in view. */
static void draw_name(const struct sheet *sheet, const struct row *row, int outdent,
		      struct area cell)
{
	if (sheet->is_tree) {
		area_put(&cell, ROLE_FAINT, '<', row->depth < outdent);
		area_left(&cell, MIN((row->depth - outdent) * INDENT, cell.width * 2 / 3));
		area_write(&cell, ROLE_ACCENT,
			   !row_has_children(row) ? "  " : (row->unfolded ? "- " : "+ "));
	}
	area_write(&cell, sheet_matches(sheet, row, sheet->search) ? ROLE_WARNING : ROLE_PLAIN,
		   row->name);
	if (sheet->ops->annotate)
		sheet->ops->annotate(sheet->context, row, cell);
}

static void draw_fields(const struct sheet *sheet, const struct row *row, const int *widths,
			struct area line)
{
	for (int i = 0; i < sheet->field_count; i++) {
		const struct field *field = &sheet->fields[i];
		struct area cell = area_left(&line, widths[i]);
		double number;

		area_left(&cell, !!i + (field->unit == UNIT_PAINTED));
		if (!cell.width)
			continue;
		if (field->unit == UNIT_NAME) {
			draw_name(sheet, row,
				  MAX(0, sheet_current(sheet)->depth - cell.width / 3 / INDENT),
				  cell);
		} else if (field->unit == UNIT_PAINTED) {
			sheet->ops->paint(sheet->context, row, field->tag, cell);
		} else {
			number = sheet->ops->number(sheet->context, row, field->tag);
			area_write_right(&cell, isnan(number) ? ROLE_FAINT : ROLE_PLAIN,
					 unit_format(field->unit, number).text);
		}
	}
}

void sheet_draw(struct sheet *sheet, struct area area, bool focused)
{
	int widths[SHEET_MAX_FIELDS] = { 0 }, count = sheet->order->len;

	if (sheet->field_count) {
		struct area header = area_top(&area, area.height > 1);

		area_left(&header, 1);
		fit_fields(sheet, widths, header.width - 1);
		draw_header(sheet, widths, header);
	}
	sheet->body = area;
	sheet->top = MAX(MIN(sheet->top, sheet->cursor), sheet->cursor - area.height + 1);
	sheet->top = MAX(0, MIN(sheet->top, count - area.height));
	for (int i = sheet->top; i < count && area.height; i++) {
		struct area whole = area_top(&area, 1), line = whole, edge = area_right(&line, 1);

		area_put(&line, ROLE_STRONG, i == sheet->cursor ? '>' : ' ', 1);
		if (sheet->field_count)
			draw_fields(sheet, sheet_at(sheet, i), widths, line);
		else
			sheet->ops->paint(sheet->context, sheet_at(sheet, i), TAG_NAME, line);
		if (i == sheet->top && i)
			area_put(&edge, ROLE_FAINT, u'▲', 1);
		else if (!area.height && i + 1 < count)
			area_put(&edge, ROLE_FAINT, u'▼', 1);
		if (i == sheet->cursor && focused)
			area_highlight(whole);
	}
	if (!count && sheet->rows->len) {
		area_left(&area, 1);
		area_line(&area, ROLE_FAINT, _("No row matches the filter. Esc clears it."));
	}
}

void sheet_draw_dropped(const struct sheet *sheet, struct area line)
{
	const struct row *row = sheet_current(sheet);

	for (int i = 0; row && i < sheet->field_count; i++) {
		const struct field *field = &sheet->fields[i];
		struct figure figure;

		if (sheet->headers[i].width || field->unit == UNIT_NAME ||
		    field->unit == UNIT_PAINTED)
			continue;
		figure = unit_format(field->unit,
				     sheet->ops->number(sheet->context, row, field->tag));
		if (text_columns(_(field->title)) + 2 + (int)strlen(figure.text) > line.width)
			return;
		area_printf(&line, ROLE_FAINT, " %s ", _(field->title));
		area_write(&line, ROLE_PLAIN, figure.text);
		area_left(&line, 1);
	}
}
