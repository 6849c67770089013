/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "ui/widgets/canvas.h"

#include "model/text.h"

#define ELLIPSIS u'…'

static const struct {
	gunichar glyph;
	char plain;
} ascii_twins[] = {
	{ u'█', '#' }, { u'▉', '#' }, { u'▊', '#' }, { u'▋', '#' },	{ u'▌', '#' },
	{ u'▍', '|' }, { u'▎', '|' }, { u'▏', '|' }, { u'▁', '_' },	{ u'▂', '.' },
	{ u'▃', ':' }, { u'▄', '-' }, { u'▅', '=' }, { u'▆', '+' },	{ u'▇', '*' },
	{ u'░', ':' }, { u'▒', '+' }, { u'▓', '*' }, { u'·', '.' },	{ u'─', '-' },
	{ u'│', '|' }, { u'▼', 'v' }, { u'▲', '^' }, { ELLIPSIS, '~' },
};

static gunichar ascii_twin(gunichar character)
{
	for (size_t i = 0; i < G_N_ELEMENTS(ascii_twins); i++)
		if (ascii_twins[i].glyph == character)
			return ascii_twins[i].plain;
	return '?';
}

static int character_columns(gunichar character)
{
	if (character < 0x80 || (character >= u'─' && character <= u'▓'))
		return 1;
	if (g_unichar_iszerowidth(character) || !g_unichar_isprint(character))
		return 0;
	return g_unichar_iswide(character) ? 2 : 1;
}

/* Of the printable ASCII at the start. */
static int plain_length(const char *text)
{
	int length = 0;

	while (text[length] >= ' ' && text[length] <= '~')
		length++;
	return length;
}

static int printable_columns(const char *text)
{
	int columns = 0;

	for (; *text; text = g_utf8_next_char(text))
		columns += character_columns(g_utf8_get_char(text));
	return columns;
}

int text_columns(const char *text)
{
	int length = plain_length(text);
	g_autofree char *printable = text[length] ? text_printable(text) : NULL;

	return printable ? printable_columns(printable) : length;
}

/* Where the first line of printable text ends: at a blank if there is one. */
static const char *line_end(const char *text, int width)
{
	const char *blank = NULL;

	for (const char *at = text; *at; at = g_utf8_next_char(at)) {
		if (*at == ' ' && at > text)
			blank = at;
		width -= character_columns(g_utf8_get_char(at));
		if (width < 0 && at > text)
			return blank ? blank : at;
	}
	return text + strlen(text);
}

GStrv text_wrap(const char *text, int width)
{
	g_auto(GStrv) paragraphs = g_strsplit(text, "\n", -1);
	g_autoptr(GStrvBuilder) lines = g_strv_builder_new();

	for (GStrv paragraph = paragraphs; *paragraph; paragraph++) {
		g_autofree char *printable = text_printable(*paragraph);
		const char *rest = printable;

		do {
			const char *end = line_end(rest, width);
			g_autofree char *line = g_strndup(rest, end - rest);

			g_strv_builder_add(lines, line);
			rest = end + strspn(end, " ");
		} while (*rest);
	}
	return g_strv_builder_end(lines);
}

struct area canvas_begin(struct canvas *canvas, int width, int height)
{
	if (width != canvas->width || height != canvas->height)
		canvas->cells = g_renew(struct cell, canvas->cells, (size_t)width * height);
	canvas->width = width;
	canvas->height = height;
	canvas->caret_y = -1;
	for (int x = 0; height && x < width; x++)
		canvas->cells[x] = (struct cell){ ' ' };
	for (int y = 1; y < height; y++)
		memcpy(canvas->cells + y * width, canvas->cells, width * sizeof(struct cell));
	return (struct area){ canvas, 0, 0, width, height };
}

void canvas_clear(struct canvas *canvas)
{
	g_clear_pointer(&canvas->cells, g_free);
	canvas->width = canvas->height = 0;
}

char *canvas_text(const struct canvas *canvas)
{
	GString *text = g_string_new(NULL);

	for (int y = 0; y < canvas->height; y++) {
		const struct cell *row = canvas->cells + y * canvas->width;
		int length = canvas->width;

		while (length && row[length - 1].character == ' ')
			length--;
		for (int x = 0; x < length; x++)
			if (row[x].character)
				g_string_append_unichar(text, row[x].character);
		g_string_append_c(text, '\n');
	}
	return g_string_free(text, FALSE);
}

/* Moves the start of a span past its first `wanted` cells, and returns how many it had. */
static int cut(int *start, int *length, int wanted)
{
	int taken = CLAMP(wanted, 0, *length);

	*start += taken;
	*length -= taken;
	return taken;
}

struct area area_top(struct area *area, int height)
{
	struct area piece = *area;

	piece.height = cut(&area->y, &area->height, height);
	return piece;
}

struct area area_bottom(struct area *area, int height)
{
	struct area piece = *area;

	area->height = cut(&piece.y, &piece.height, area->height - height);
	return piece;
}

struct area area_left(struct area *area, int width)
{
	struct area piece = *area;

	piece.width = cut(&area->x, &area->width, width);
	return piece;
}

struct area area_right(struct area *area, int width)
{
	struct area piece = *area;

	area->width = cut(&piece.x, &piece.width, area->width - width);
	return piece;
}

bool area_holds(struct area area, int x, int y)
{
	return x >= area.x && x < area.x + area.width && y >= area.y && y < area.y + area.height;
}

static struct cell *first_cell(const struct area *area)
{
	return area->canvas->cells + area->y * area->canvas->width + area->x;
}

void area_put(struct area *area, enum role role, gunichar character, int times)
{
	int columns = character_columns(character), length;
	struct cell *cells;

	if (character >= 0x80 && columns && area->canvas->ascii) {
		character = ascii_twin(character);
		columns = 1;
	}
	if (!columns || !area->height)
		return;
	cells = first_cell(area);
	length = cut(&area->x, &area->width, MIN(times, area->width / columns) * columns);
	for (int i = 0; i < length; i++)
		cells[i] = (struct cell){ i & (columns - 1) ? 0 : character, role };
}

static void write_any(struct area *area, enum role role, const char *text)
{
	g_autofree char *printable = text_printable(text);
	bool too_long = printable_columns(printable) > area->width;

	for (const char *at = printable; *at; at = g_utf8_next_char(at)) {
		gunichar character = g_utf8_get_char(at);

		if (too_long && character_columns(character) >= area->width) {
			area_put(area, role, ELLIPSIS, 1);
			area_left(area, area->width);
			return;
		}
		area_put(area, role, character, 1);
	}
}

void area_write(struct area *area, enum role role, const char *text)
{
	int length = plain_length(text);
	struct cell *cells;

	if (text[length] || length > area->width || !area->height) {
		write_any(area, role, text);
		return;
	}
	cells = first_cell(area);
	cut(&area->x, &area->width, length);
	for (int i = 0; i < length; i++)
		cells[i] = (struct cell){ text[i], role };
}

void area_printf(struct area *area, enum role role, const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list arguments;

	va_start(arguments, format);
	text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	area_write(area, role, text);
}

void area_write_right(struct area *area, enum role role, const char *text)
{
	struct area end = area_right(area, text_columns(text));

	area_write(&end, role, text);
}

void area_line(struct area *area, enum role role, const char *text)
{
	struct area line = area_top(area, 1);

	area_write(&line, role, text);
}

void area_paragraph(struct area *area, enum role role, const char *text)
{
	g_auto(GStrv) lines = text_wrap(text, area->width);

	for (GStrv line = lines; *line; line++)
		area_line(area, role, *line);
}

void area_reverse(struct area area)
{
	for (int x = 0; area.height && x < area.width; x++)
		first_cell(&area)[x].reverse = true;
}

void area_highlight(struct area area)
{
	for (int x = 0; area.height && x < area.width; x++) {
		struct cell *cell = first_cell(&area) + x;

		if (cell->role != ROLE_BAR)
			*cell = (struct cell){ cell->character, ROLE_PLAIN, true };
	}
}

void area_caret(struct area area)
{
	if (!area.height || !area.width)
		return;
	area.canvas->caret_x = area.x;
	area.canvas->caret_y = area.y;
}
