/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The order of a sheet's rows, and its cursor. */
#include "ui/widgets/sheet.h"

#include <math.h>

/* Two seconds: long enough to aim at a row and press a key. */
#define HOLD_SNAPSHOTS 8

G_STATIC_ASSERT(sizeof(gpointer) == sizeof(uint64_t));
#define ID_KEY(id) GSIZE_TO_POINTER(id)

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

const struct row *sheet_find(const struct sheet *sheet, uint64_t id)
{
	for (uint32_t i = 0; i < sheet->rows->len; i++)
		if (sheet_row(sheet, i)->id == id)
			return sheet_row(sheet, i);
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

bool sheet_matches(const struct sheet *sheet, const struct row *row, const char *text)
{
	if (!text || !*text)
		return false;
	return strcasestr(row->name, text) ||
	       (sheet->ops->matches && sheet->ops->matches(row, text));
}

static void apply_folds(struct sheet *sheet, struct row *row)
{
	const struct row *parent = row->parent == ROW_NONE ? NULL : sheet_row(sheet, row->parent);
	enum fold fold = GPOINTER_TO_INT(g_hash_table_lookup(sheet->folds, ID_KEY(row->id)));

	row->deep = fold == FOLD_OPEN_ALL || (parent && parent->deep && fold != FOLD_CLOSE);
	if (fold || row->deep)
		row->open = fold != FOLD_CLOSE;
}

/* Chains each wanted row to its parent. A filter keeps the ancestors of what it matches. */
static void link_rows(struct sheet *sheet)
{
	bool filtered = sheet->filter && *sheet->filter, folded = g_hash_table_size(sheet->folds);

	sheet->first_root = ROW_NONE;
	sheet->is_tree = false;
	for (uint32_t i = 0; i < sheet->rows->len; i++) {
		struct row *row = sheet_row(sheet, i);

		row->child = ROW_NONE;
		row->depth = row->parent == ROW_NONE ? 0 : sheet_row(sheet, row->parent)->depth + 1;
		row->wanted = !filtered || sheet_matches(sheet, row, sheet->filter);
		row->open |= filtered;
		if (folded)
			apply_folds(sheet, row);
	}
	for (uint32_t i = sheet->rows->len; i--;) {
		struct row *row = sheet_row(sheet, i);
		uint32_t *first = &sheet->first_root;

		if (!row->wanted)
			continue;
		if (row->parent != ROW_NONE) {
			sheet_row(sheet, row->parent)->wanted = sheet->is_tree = true;
			first = &sheet_row(sheet, row->parent)->child;
		}
		row->sibling = *first;
		*first = i;
	}
}

static double sort_key(const struct sheet *sheet, const struct row *row)
{
	double number;

	if (g_hash_table_size(sheet->places))
		return GPOINTER_TO_INT(g_hash_table_lookup(sheet->places, ID_KEY(row->id)));
	if (sheet->sort == TAG_NAME)
		return 0;
	number = sheet->ops->number(sheet->context, row, sheet->sort);
	if (isnan(number))
		return -INFINITY;
	/* A change is ranked by its size, whichever way it went. */
	return sheet->inverted ? -fabs(number) : fabs(number);
}

static int compare_rows(const void *left, const void *right, void *data)
{
	const struct sheet *sheet = data;
	const struct row *a = sheet_row(sheet, *(const uint32_t *)left);
	const struct row *b = sheet_row(sheet, *(const uint32_t *)right);

	if (a->key != b->key)
		return a->key > b->key ? -1 : 1;
	if (sheet->sort != TAG_NAME)
		return a < b ? -1 : 1;
	return sheet->inverted ? strcmp(b->name, a->name) : strcmp(a->name, b->name);
}

/* Appends a row and its siblings to `list`, in the sheet's order. */
static void list_siblings(struct sheet *sheet, uint32_t first, GArray *list)
{
	uint32_t start = list->len, count = 0, *indices;

	for (uint32_t i = first; i != ROW_NONE; i = sheet_row(sheet, i)->sibling)
		count++;
	if (!count)
		return;
	g_array_set_size(list, start + count);
	indices = &g_array_index(list, uint32_t, start);
	for (uint32_t i = first, n = 0; i != ROW_NONE; i = sheet_row(sheet, i)->sibling)
		indices[n++] = i;
	if (sheet->sort == SORT_NONE || count == 1)
		return;
	for (uint32_t n = 0; n < count; n++)
		sheet_row(sheet, indices[n])->key = sort_key(sheet, sheet_row(sheet, indices[n]));
	qsort_r(indices, count, sizeof(*indices), compare_rows, sheet);
}

static void push_siblings(struct sheet *sheet, uint32_t first, GArray *stack)
{
	uint32_t low = stack->len;

	list_siblings(sheet, first, stack);
	for (uint32_t high = stack->len; low + 1 < high; low++) {
		uint32_t *indices = (uint32_t *)stack->data, swapped = indices[--high];

		indices[high] = indices[low];
		indices[low] = swapped;
	}
}

static void order_rows(struct sheet *sheet, bool hidden_too)
{
	g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(uint32_t));

	g_array_set_size(sheet->order, 0);
	if (!sheet->is_tree) {
		list_siblings(sheet, sheet->first_root, sheet->order);
		return;
	}
	push_siblings(sheet, sheet->first_root, stack);
	while (stack->len) {
		uint32_t index = g_array_index(stack, uint32_t, stack->len - 1);

		g_array_set_size(stack, stack->len - 1);
		g_array_append_val(sheet->order, index);
		if (hidden_too || sheet_row(sheet, index)->open)
			push_siblings(sheet, sheet_row(sheet, index)->child, stack);
	}
}

static int position_of(const struct sheet *sheet, uint64_t id)
{
	for (int i = 0; i < (int)sheet->order->len; i++)
		if (sheet_at(sheet, i)->id == id)
			return i;
	return -1;
}

void sheet_arrange(struct sheet *sheet)
{
	int position;

	link_rows(sheet);
	order_rows(sheet, false);
	position = sheet->touched ? position_of(sheet, sheet->selected) : 0;
	if (position >= 0) {
		/* The selected row stays on its line of the screen. */
		sheet->top += position - sheet->cursor;
		sheet->cursor = position;
	}
	sheet->cursor = MAX(0, MIN(sheet->cursor, (int)sheet->order->len - 1));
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

static void set_fold(struct sheet *sheet, const struct row *row, enum fold fold)
{
	g_hash_table_insert(sheet->folds, ID_KEY(row->id), GINT_TO_POINTER(fold));
}

void sheet_select(struct sheet *sheet, uint64_t id)
{
	int top = sheet->top;

	for (const struct row *row = sheet_find(sheet, id); row && row->parent != ROW_NONE;) {
		row = sheet_row(sheet, row->parent);
		if (!row->open)
			set_fold(sheet, row, FOLD_OPEN);
	}
	sheet->selected = id;
	sheet->touched = true;
	sheet_arrange(sheet);
	/* What lies below the row is the likely reason for going there. */
	sheet->top = MAX(top, sheet->cursor - sheet->body.height * 2 / 3);
}

void sheet_rewind(struct sheet *sheet)
{
	sheet->touched = false;
	sheet->cursor = sheet->top = sheet->hold = 0;
}

bool sheet_search(struct sheet *sheet, int step)
{
	const struct row *found = NULL, *current = sheet_current(sheet);
	int start, count;

	if (!current)
		return false;
	order_rows(sheet, true);
	count = sheet->order->len;
	start = position_of(sheet, current->id) + step + count;
	for (int i = 0; i < count && !found; i++) {
		const struct row *row =
			sheet_at(sheet, (start + (step < 0 ? count - i : i)) % count);

		if (sheet_matches(sheet, row, sheet->search))
			found = row;
	}
	sheet_select(sheet, found ? found->id : current->id);
	sheet_move(sheet, 0);
	return found;
}

/* Gives one fold to all that lies below a row; with none, they follow the row. */
static void fold_below(struct sheet *sheet, const struct row *top, enum fold fold)
{
	g_autofree bool *below = g_new0(bool, sheet->rows->len);

	below[top - sheet_row(sheet, 0)] = true;
	for (uint32_t i = 0; i < sheet->rows->len; i++) {
		const struct row *row = sheet_row(sheet, i);

		if (row->parent == ROW_NONE || !below[row->parent])
			continue;
		below[i] = true;
		if (fold && row->open && row->child != ROW_NONE)
			set_fold(sheet, row, fold);
		else if (!fold)
			g_hash_table_remove(sheet->folds, ID_KEY(row->id));
	}
}

void sheet_fold(struct sheet *sheet, enum fold fold)
{
	const struct row *row = sheet_current(sheet);
	bool closes = fold == FOLD_CLOSE || fold == FOLD_CLOSE_ALL;

	if (!row)
		return;
	if (closes && (!row->open || row->child == ROW_NONE) && row->parent != ROW_NONE)
		row = sheet_row(sheet, row->parent);
	if (fold == FOLD_OPEN_ALL || fold == FOLD_CLOSE_ALL)
		fold_below(sheet, row, closes ? FOLD_CLOSE : 0);
	set_fold(sheet, row, closes ? FOLD_CLOSE : fold);
	sheet_select(sheet, row->id);
}

void sheet_descend(struct sheet *sheet, int tag)
{
	const struct row *row = sheet_current(sheet), *best = NULL;
	double highest = 0;

	for (uint32_t i = row ? row->child : ROW_NONE; i != ROW_NONE; i = row->sibling) {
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
	sheet_arrange(sheet);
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
