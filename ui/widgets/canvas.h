/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A grid of cells, and rectangles of it to write in. Writing never leaves its rectangle, whatever
 * the size, and no control character ever becomes a cell.
 */
#pragma once

#include "model/error.h"

/* What a cell means. The theme gives each role its colour. */
enum role {
	ROLE_PLAIN,
	ROLE_FAINT,
	ROLE_STRONG,
	ROLE_ACCENT,
	ROLE_GOOD,
	ROLE_WARNING,
	ROLE_BAD,
	ROLE_BAR,
	ROLES
};

struct cell {
	uint32_t character : 24; /* 0 in the right half of a wide one */
	uint32_t role : 7;
	uint32_t reverse : 1;
};

struct canvas {
	struct cell *cells;
	int width, height;
	bool ascii;
	int caret_x, caret_y; /* where typing goes; caret_y is -1 if nowhere */
};

struct area {
	struct canvas *canvas;
	int x, y, width, height;
};

/* Blanks the canvas at this size, and returns all of it. */
struct area canvas_begin(struct canvas *canvas, int width, int height);
void canvas_clear(struct canvas *canvas);
char *canvas_text(const struct canvas *canvas); /* one line a row, without trailing blanks */

/* Each cuts a piece off one side, as much of it as there is, and returns the piece. */
struct area area_top(struct area *area, int height);
struct area area_bottom(struct area *area, int height);
struct area area_left(struct area *area, int width);
struct area area_right(struct area *area, int width);
bool area_holds(struct area area, int x, int y);

/* These write in the top row, and cut off the columns that they used. */
void area_put(struct area *area, enum role role, gunichar character, int times);
void area_write(struct area *area, enum role role, const char *text);
void area_printf(struct area *area, enum role role, const char *format, ...) G_GNUC_PRINTF(3, 4);
void area_write_right(struct area *area, enum role role, const char *text);

/* These cut off the rows that they used. */
void area_line(struct area *area, enum role role, const char *text);
void area_paragraph(struct area *area, enum role role, const char *text);

void area_reverse(struct area area);
void area_highlight(struct area area); /* as the selection: reversed, but for its bars */
void area_caret(struct area area);

int text_columns(const char *text);
/* Breaks text into lines of at most `width` columns. */
GStrv text_wrap(const char *text, int width);
