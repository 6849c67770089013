/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A list, table or tree, with its cursor, sort order, filter, search and folds. A view fills it
 * again from each snapshot; all that the user chose is kept by the rows' ids.
 */
#pragma once

#include "model/text.h"
#include "ui/widgets/canvas.h"

#define ROW_NONE UINT32_MAX
#define SHEET_MAX_FIELDS 20
#define SORT_NONE (-1) /* the order in which the rows were added */
#define TAG_NAME 100

struct row {
	uint64_t id;
	const char *name; /* lent, as is `item`, until the sheet is filled again */
	const void *item;
	uint32_t parent; /* an earlier row, or ROW_NONE */
	bool open; /* unless the user folds it */
	bool more; /* it has children that `branch` is still to add */

	/* Set by the sheet. */
	bool wanted;
	bool unfolded; /* this and the next hold only for rows in view */
	uint8_t below; /* enum fold: the user's choice for all below it, or 0 */
	uint16_t depth;
	uint32_t child, sibling;
};

enum unit {
	UNIT_NAME, /* takes the room that is left */
	UNIT_PAINTED,
	UNIT_TIME,
	UNIT_COUNT,
	UNIT_RATE,
	UNIT_SHARE, /* 1 is the whole */
	UNIT_ID,
	UNIT_TIME_CHANGE,
	UNIT_SHARE_CHANGE,
};

struct figure unit_format(enum unit unit, double number); /* NAN is "-" */

struct field {
	const char *title; /* untranslated */
	int tag; /* the view's own number for it */
	enum unit unit;
	int luxury; /* in a narrow window the highest go first */
	int width, stretch; /* of a painted field: the least, and how much more it can use */
	bool sorts; /* of a painted field: it has a number too */
};

struct sheet;

struct sheet_ops {
	/* NAN leaves the cell empty. */
	double (*number)(const void *context, const struct row *row, int tag);
	/* Draws painted fields, or the whole row of a sheet that has no fields. */
	void (*paint)(const void *context, const struct row *row, int tag, struct area area);
	/* Follows the name. */
	void (*annotate)(const void *context, const struct row *row, struct area area);
	/* By default only the name is searched. */
	bool (*matches)(const struct row *row, const char *text);
	/* Adds the children of a row once they are needed, within the room of sheet_reserve(). */
	void (*branch)(const void *context, struct sheet *sheet, uint32_t parent);
};

struct sheet {
	const struct sheet_ops *ops;
	const void *context;
	GArray *rows; /* struct row */
	GArray *order; /* uint32_t: the rows in view, from the top */
	uint32_t first_root, room;
	bool is_tree;
	struct field fields[SHEET_MAX_FIELDS];
	int field_count;

	int sort; /* a tag */
	bool inverted, sorted_by_user;
	char *filter, *search; /* NULL, not empty */
	GHashTable *folds; /* by id: the fold of the row, and that of all below it */
	uint64_t selected;
	bool touched; /* until then the cursor rests on the first row */
	int cursor, top;
	int hold; /* for this many more snapshots the rows keep their places */
	GHashTable *places;

	/* Where it was last drawn. */
	struct area body, headers[SHEET_MAX_FIELDS];
};

enum fold { FOLD_CLOSE = 1, FOLD_OPEN, FOLD_OPEN_ALL, FOLD_CLOSE_ALL };

void sheet_init(struct sheet *sheet, const void *context, int sort);
void sheet_clear(struct sheet *sheet);
/* Gives up the memory of its rows until it is filled again. */
void sheet_release(struct sheet *sheet);

/* To fill: begin, add fields and rows, and arrange. */
void sheet_begin(struct sheet *sheet, const struct sheet_ops *ops);
void sheet_add_fields(struct sheet *sheet, const struct field *fields, int count);
/* The row is valid until the next is added. */
struct row *sheet_add(struct sheet *sheet, uint64_t id, const char *name, const void *item);
/* Faster for many rows: cuts or lengthens the list, and returns its first row, to be written. */
struct row *sheet_resize(struct sheet *sheet, uint32_t count);
/* Makes room for all rows of a tree that is filled as it unfolds, so that none will move. */
void sheet_reserve(struct sheet *sheet, uint32_t count);
void sheet_arrange(struct sheet *sheet);
uint32_t sheet_first_child(struct sheet *sheet, const struct row *row); /* or ROW_NONE */
uint64_t row_id(uint64_t parent, const char *name);
uint64_t row_id_below(uint64_t parent, uint64_t id);

static inline struct row *sheet_row(const struct sheet *sheet, uint32_t index)
{
	return &g_array_index(sheet->rows, struct row, index);
}

static inline bool row_has_children(const struct row *row)
{
	return row->more || row->child != ROW_NONE;
}

const struct row *sheet_at(const struct sheet *sheet, int position); /* NULL past either end */
const struct row *sheet_current(const struct sheet *sheet);
const struct row *sheet_find(struct sheet *sheet, uint64_t id);
bool sheet_matches(const struct sheet *sheet, const struct row *row, const char *text);

void sheet_move(struct sheet *sheet, int rows);
void sheet_select(struct sheet *sheet, uint64_t id); /* unfolds whatever hides it */
void sheet_rewind(struct sheet *sheet); /* as if the cursor had never moved */
/* `step` is 1 or -1, or 0 to begin with the current row. Returns whether a row matches. */
bool sheet_search(struct sheet *sheet, int step);
void sheet_fold(struct sheet *sheet, enum fold fold);
/* Goes to the child of the current row with the highest number in that field. */
void sheet_descend(struct sheet *sheet, int tag);
void sheet_sort_by(struct sheet *sheet, int tag, bool inverted);
void sheet_sort_step(struct sheet *sheet, int step);

void sheet_draw(struct sheet *sheet, struct area area, bool focused);
/* One line with the current row's figures for which sheet_draw() had no room. */
void sheet_draw_dropped(const struct sheet *sheet, struct area line);
/* Selects a row or sorts by a header. Returns whether either was there. */
bool sheet_click(struct sheet *sheet, int x, int y);

static inline bool field_sorts(const struct field *field)
{
	return field->unit != UNIT_PAINTED || field->sorts;
}
