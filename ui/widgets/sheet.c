/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The order of a sheet's rows, and its cursor. */
#include "ui/widgets/sheet.h"

#include <math.h>

#include "ui/spelling.h"

/* Two seconds: long enough to aim at a row and press a key. */
#define HOLD_SNAPSHOTS 8
#define BELOW_SHIFT 4
#define FEW_SIBLINGS 8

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

struct row *sheet_resize(struct sheet *sheet, uint32_t count)
{
	return (struct row *)g_array_set_size(sheet->rows, count)->data;
}

bool sheet_matches(const struct sheet *sheet, const struct row *row, const char *text)
{
	if (!text || !*text)
		return false;
	return holds_text(row->name, text) ||
	       (sheet->ops->matches && sheet->ops->matches(row, text));
}

static unsigned int folds_of(const struct sheet *sheet, const struct row *row)
{
	return GPOINTER_TO_UINT(g_hash_table_lookup(sheet->folds, ID_KEY(row->id)));
}

/* The row's parent has had its turn. */
static void apply_folds(const struct sheet *sheet, struct row *row)
{
	unsigned int folds = row->child == ROW_NONE ? 0 : folds_of(sheet, row);
	enum fold inherited = row->parent == ROW_NONE ? 0 : sheet_row(sheet, row->parent)->below;
	enum fold own = folds % (1 << BELOW_SHIFT) ?: inherited;

	row->below = folds >> BELOW_SHIFT ?: inherited;
	row->unfolded = own ? own == FOLD_OPEN : row->open || sheet->filter;
}

/* Chains each wanted row to its parent. A filter keeps the ancestors of what it matches. */
static void link_rows(struct sheet *sheet)
{
	struct row *rows = (struct row *)sheet->rows->data;
	uint32_t count = sheet->rows->len;

	sheet->first_root = ROW_NONE;
	sheet->is_tree = false;
	for (struct row *row = rows; row != rows + count; row++) {
		row->child = ROW_NONE;
		row->depth = row->parent == ROW_NONE ? 0 : rows[row->parent].depth + 1;
	}
	for (uint32_t i = count; i--;) {
		struct row *row = &rows[i];
		uint32_t *first =
			row->parent == ROW_NONE ? &sheet->first_root : &rows[row->parent].child;

		row->wanted = !sheet->filter || row->child != ROW_NONE ||
			      sheet_matches(sheet, row, sheet->filter);
		if (!row->wanted)
			continue;
		sheet->is_tree |= row->parent != ROW_NONE;
		row->sibling = *first;
		*first = i;
	}
}

struct ranked {
	double key;
	const struct row *row;
};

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
	const struct ranked *a = left, *b = right;

	if (a->key != b->key)
		return a->key > b->key ? -1 : 1;
	if (sheet->sort != TAG_NAME)
		return a->row < b->row ? -1 : 1;
	return sheet->inverted ? strcmp(b->row->name, a->row->name) :
				 strcmp(a->row->name, b->row->name);
}

static void sort_rows(struct sheet *sheet, uint32_t *indices, uint32_t count)
{
	g_autofree struct ranked *many = count > FEW_SIBLINGS ? g_new(struct ranked, count) : NULL;
	struct ranked few[FEW_SIBLINGS], *ranked = many ?: few;

	for (uint32_t i = 0; i < count; i++) {
		ranked[i].row = sheet_row(sheet, indices[i]);
		ranked[i].key = sort_key(sheet, ranked[i].row);
	}
	qsort_r(ranked, count, sizeof(*ranked), compare_rows, sheet);
	for (uint32_t i = 0; i < count; i++)
		indices[i] = ranked[i].row - sheet_row(sheet, 0);
}

/* Writes a row and its siblings in the sheet's order, and returns their number. */
static uint32_t list_siblings(struct sheet *sheet, uint32_t first, uint32_t *indices)
{
	uint32_t count = 0;

	for (uint32_t i = first; i != ROW_NONE; i = sheet_row(sheet, i)->sibling)
		indices[count++] = i;
	if (sheet->sort != SORT_NONE && count > 1)
		sort_rows(sheet, indices, count);
	return count;
}

/*
 * `also` marks rows to unfold for this once, and may be NULL. The rows that wait for their turn are
 * stacked at the far end of the order.
 */
static void order_rows(struct sheet *sheet, const bool *also)
{
	uint32_t room = sheet->rows->len, waiting = room, count = 0;
	uint32_t *order = (uint32_t *)g_array_set_size(sheet->order, room)->data;
	uint32_t children = room ? list_siblings(sheet, sheet->first_root, order) : 0;

	while (sheet->is_tree && (children || waiting < room)) {
		struct row *row;

		waiting -= children;
		memmove(order + waiting, order + count, children * sizeof(*order));
		order[count] = order[waiting++];
		row = sheet_row(sheet, order[count]);
		apply_folds(sheet, row);
		children = row->unfolded || (also && also[order[count]]) ?
				   list_siblings(sheet, row->child, order + count + 1) :
				   0;
		count++;
	}
	g_array_set_size(sheet->order, count + children);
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
	link_rows(sheet);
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

/* Without a fold for what lies `below`, that stays as it is. */
static void set_fold(struct sheet *sheet, const struct row *row, enum fold own, enum fold below)
{
	below = below ?: folds_of(sheet, row) >> BELOW_SHIFT;
	g_hash_table_insert(sheet->folds, ID_KEY(row->id),
			    GUINT_TO_POINTER(own | below << BELOW_SHIFT));
}

/* Unfolds the ancestors of a row, and returns whether any was folded. */
static bool reveal(struct sheet *sheet, const struct row *row)
{
	g_autoptr(GPtrArray) ancestors = g_ptr_array_new();
	bool hidden = false;

	for (; row && row->parent != ROW_NONE; row = sheet_row(sheet, row->parent))
		g_ptr_array_add(ancestors, sheet_row(sheet, row->parent));
	for (unsigned int i = ancestors->len; i--;) {
		struct row *ancestor = ancestors->pdata[i];

		apply_folds(sheet, ancestor);
		if (!ancestor->unfolded)
			set_fold(sheet, ancestor, FOLD_OPEN, 0);
		hidden |= !ancestor->unfolded;
	}
	return hidden;
}

static void go_to(struct sheet *sheet, uint64_t id, bool reorder)
{
	int top = sheet->top;

	if (reveal(sheet, sheet_find(sheet, id)) || reorder)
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
	g_autofree bool *leads = g_new0(bool, sheet->rows->len);
	bool hidden = false;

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

static void forget_folds_below(struct sheet *sheet, const struct row *top)
{
	g_autofree bool *below = g_new0(bool, sheet->rows->len);

	below[top - sheet_row(sheet, 0)] = true;
	for (uint32_t i = 0; i < sheet->rows->len; i++) {
		const struct row *row = sheet_row(sheet, i);

		if (row->parent == ROW_NONE || !below[row->parent] || row->child == ROW_NONE)
			continue;
		below[i] = true;
		g_hash_table_remove(sheet->folds, ID_KEY(row->id));
	}
}

void sheet_fold(struct sheet *sheet, enum fold fold)
{
	const struct row *row = sheet_current(sheet);
	enum fold own = fold == FOLD_CLOSE || fold == FOLD_CLOSE_ALL ? FOLD_CLOSE : FOLD_OPEN;

	if (!row)
		return;
	if (own == FOLD_CLOSE && (!row->unfolded || row->child == ROW_NONE) &&
	    row->parent != ROW_NONE)
		row = sheet_row(sheet, row->parent);
	if (fold != own)
		forget_folds_below(sheet, row);
	set_fold(sheet, row, own, fold != own ? own : 0);
	go_to(sheet, row->id, true);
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
