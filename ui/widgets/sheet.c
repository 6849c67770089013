/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The filling of a sheet, its cursor, and what keys do with it. */
#include "ui/widgets/sheet.h"

#include "ui/spelling.h"
#include "ui/widgets/order.h"

/* Two seconds: long enough to aim at a row and press a key. */
#define HOLD_SNAPSHOTS 8

uint64_t row_id_below(uint64_t parent, uint64_t id)
{
	uint64_t mixed = (parent + id + 1) * UINT64_C(0x9e3779b97f4a7c15);

	return mixed ^ mixed >> 29;
}

/* FNV-1a: GLib's hash has 32 bits, too few to tell 50,000 names apart. */
uint64_t row_id(uint64_t parent, const char *name)
{
	uint64_t hash = UINT64_C(0xcbf29ce484222325);

	for (; *name; name++)
		hash = (hash ^ (unsigned char)*name) * UINT64_C(0x100000001b3);
	return row_id_below(parent, hash);
}

void sheet_init(struct sheet *sheet, const void *context, int sort)
{
	*sheet = (struct sheet){
		.context = context,
		.rows = g_array_new(FALSE, FALSE, sizeof(struct row)),
		.order = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
		.folds = g_hash_table_new(NULL, NULL),
		.places = g_hash_table_new(NULL, NULL),
		.sort = sort,
	};
}

void sheet_clear(struct sheet *sheet)
{
	g_array_unref(sheet->rows);
	g_array_unref(sheet->order);
	g_hash_table_unref(sheet->folds);
	g_hash_table_unref(sheet->places);
	g_free(sheet->filter);
	g_free(sheet->search);
}

void sheet_release(struct sheet *sheet)
{
	g_free(g_array_steal(sheet->rows, NULL));
	g_free(g_array_steal(sheet->order, NULL));
}

const struct row *sheet_at(const struct sheet *sheet, int position)
{
	if (position < 0 || position >= (int)sheet->order->len)
		return NULL;
	return sheet_row(sheet, g_array_index(sheet->order, uint32_t, position));
}

const struct row *sheet_current(const struct sheet *sheet)
{
	return sheet_at(sheet, sheet->cursor);
}

const struct row *sheet_find(struct sheet *sheet, uint64_t id)
{
	for (uint32_t i = 0; i < sheet->rows->len; i++) {
		if (sheet_row(sheet, i)->id == id)
			return sheet_row(sheet, i);
		if (i + 1 == sheet->rows->len)
			order_branch_all(sheet);
	}
	return NULL;
}

void sheet_begin(struct sheet *sheet, const struct sheet_ops *ops)
{
	if (!sheet->hold || sheet->sort == SORT_NONE)
		g_hash_table_remove_all(sheet->places);
	else if (!g_hash_table_size(sheet->places))
		for (int i = 0; i < (int)sheet->order->len; i++)
			g_hash_table_insert(sheet->places, ID_KEY(sheet_at(sheet, i)->id),
					    GINT_TO_POINTER(sheet->order->len - i));
	sheet->ops = ops;
	sheet->field_count = 0;
	sheet->room = 0;
	g_array_set_size(sheet->rows, 0);
	g_array_set_size(sheet->order, 0);
}

void sheet_add_fields(struct sheet *sheet, const struct field *fields, int count)
{
	for (int i = 0; i < count && sheet->field_count < SHEET_MAX_FIELDS; i++)
		sheet->fields[sheet->field_count++] = fields[i];
}

struct row *sheet_add(struct sheet *sheet, uint64_t id, const char *name, const void *item)
{
	struct row row = { .id = id, .name = name, .item = item, .parent = ROW_NONE };

	g_array_append_val(sheet->rows, row);
	return sheet_row(sheet, sheet->rows->len - 1);
}

struct row *sheet_resize(struct sheet *sheet, uint32_t count)
{
	return (struct row *)g_array_set_size(sheet->rows, count)->data;
}

void sheet_reserve(struct sheet *sheet, uint32_t count)
{
	sheet->room = count;
	g_array_set_size(g_array_set_size(sheet->rows, count), 0);
}

uint32_t sheet_first_child(struct sheet *sheet, const struct row *row)
{
	order_branch(sheet, row - sheet_row(sheet, 0));
	return row->child;
}

bool sheet_matches(const struct sheet *sheet, const struct row *row, const char *text)
{
	if (!text || !*text)
		return false;
	return holds_text(row->name, text) ||
	       (sheet->ops->matches && sheet->ops->matches(row, text));
}

static int position_of(const struct sheet *sheet, uint64_t id)
{
	const uint32_t *order = (const uint32_t *)sheet->order->data;

	if (sheet_current(sheet) && sheet_current(sheet)->id == id)
		return sheet->cursor;
	for (uint32_t i = 0; i < sheet->order->len; i++)
		if (sheet_row(sheet, order[i])->id == id)
			return i;
	return -1;
}

static void place_cursor(struct sheet *sheet)
{
	int position = sheet->touched ? position_of(sheet, sheet->selected) : 0;

	if (position >= 0) {
		/* The selected row stays on its line of the screen. */
		sheet->top += position - sheet->cursor;
		sheet->cursor = position;
	}
	sheet->cursor = MAX(0, MIN(sheet->cursor, (int)sheet->order->len - 1));
}

void sheet_arrange(struct sheet *sheet)
{
	order_link(sheet);
	order_rows(sheet, NULL);
	place_cursor(sheet);
}

void sheet_move(struct sheet *sheet, int rows)
{
	if (!sheet->order->len)
		return;
	sheet->cursor = CLAMP((int64_t)sheet->cursor + rows, 0, (int)sheet->order->len - 1);
	sheet->selected = sheet_current(sheet)->id;
	sheet->touched = true;
	sheet->hold = HOLD_SNAPSHOTS;
}

static void go_to(struct sheet *sheet, uint64_t id, bool reorder)
{
	int top = sheet->top;

	if (order_reveal(sheet, sheet_find(sheet, id)) || reorder)
		order_rows(sheet, NULL);
	sheet->selected = id;
	sheet->touched = true;
	place_cursor(sheet);
	/* What lies below the row is the likely reason for going there. */
	sheet->top = MAX(top, sheet->cursor - sheet->body.height * 2 / 3);
}

void sheet_select(struct sheet *sheet, uint64_t id)
{
	go_to(sheet, id, false);
}

void sheet_rewind(struct sheet *sheet)
{
	sheet->touched = false;
	sheet->cursor = sheet->top = sheet->hold = 0;
}

/* Puts the matches that lie in folded rows into the order too. Returns whether there are any. */
static bool order_hidden_matches(struct sheet *sheet)
{
	g_autofree bool *leads = NULL;
	bool hidden = false;

	order_branch_all(sheet);
	leads = g_new0(bool, sheet->rows->len);
	if (sheet->order->len == sheet->rows->len)
		return false;
	for (uint32_t i = sheet->rows->len; i--;) {
		const struct row *row = sheet_row(sheet, i);

		if (row->parent != ROW_NONE && row->wanted && !leads[row->parent] &&
		    (leads[i] || sheet_matches(sheet, row, sheet->search)))
			hidden = leads[row->parent] = true;
	}
	if (hidden)
		order_rows(sheet, leads);
	return hidden;
}

bool sheet_search(struct sheet *sheet, int step)
{
	const struct row *found = NULL, *current = sheet_current(sheet);
	bool widened = current && order_hidden_matches(sheet);
	int count = sheet->order->len, start;

	if (!current)
		return false;
	start = position_of(sheet, current->id) + step + count;
	for (int i = 0; i < count && !found; i++) {
		const struct row *row =
			sheet_at(sheet, (start + (step < 0 ? count - i : i)) % count);

		if (sheet_matches(sheet, row, sheet->search))
			found = row;
	}
	go_to(sheet, (found ?: current)->id, widened);
	sheet_move(sheet, 0);
	return found;
}

void sheet_fold(struct sheet *sheet, enum fold fold)
{
	const struct row *row = sheet_current(sheet);
	enum fold own = fold == FOLD_CLOSE || fold == FOLD_CLOSE_ALL ? FOLD_CLOSE : FOLD_OPEN;

	if (!row)
		return;
	if (own == FOLD_CLOSE && (!row->unfolded || !row_has_children(row)) &&
	    row->parent != ROW_NONE)
		row = sheet_row(sheet, row->parent);
	if (fold != own)
		order_forget_folds(sheet, row);
	order_set_fold(sheet, row, own, fold != own ? own : 0);
	go_to(sheet, row->id, true);
}

void sheet_descend(struct sheet *sheet, int tag)
{
	const struct row *row = sheet_current(sheet), *best = NULL;
	double highest = 0;

	for (uint32_t i = row ? sheet_first_child(sheet, row) : ROW_NONE; i != ROW_NONE;
	     i = row->sibling) {
		double number;

		row = sheet_row(sheet, i);
		number = sheet->ops->number(sheet->context, row, tag);
		if (!best || number > highest) {
			best = row;
			highest = number;
		}
	}
	if (best)
		sheet_select(sheet, best->id);
}

void sheet_sort_by(struct sheet *sheet, int tag, bool inverted)
{
	sheet->sort = tag;
	sheet->inverted = inverted;
	sheet->sorted_by_user = true;
	sheet->hold = 0;
	g_hash_table_remove_all(sheet->places);
	order_rows(sheet, NULL);
	place_cursor(sheet);
}

void sheet_sort_step(struct sheet *sheet, int step)
{
	int count = sheet->field_count, at = step > 0 ? -1 : 0;

	for (int i = 0; i < count; i++)
		if (sheet->fields[i].tag == sheet->sort)
			at = i;
	for (int tried = 0; tried < count; tried++) {
		at = (at + step + count) % count;
		if (field_sorts(&sheet->fields[at])) {
			sheet_sort_by(sheet, sheet->fields[at].tag, false);
			return;
		}
	}
}

bool sheet_click(struct sheet *sheet, int x, int y)
{
	int position = sheet->top + y - sheet->body.y;

	for (int i = 0; i < sheet->field_count; i++) {
		int tag = sheet->fields[i].tag;

		if (area_holds(sheet->headers[i], x, y) && field_sorts(&sheet->fields[i])) {
			sheet_sort_by(sheet, tag, tag == sheet->sort && !sheet->inverted);
			return true;
		}
	}
	if (!area_holds(sheet->body, x, y) || !sheet_at(sheet, position))
		return false;
	sheet_move(sheet, position - sheet->cursor);
	return true;
}
