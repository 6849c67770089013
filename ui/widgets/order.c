/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "ui/widgets/order.h"

#include <math.h>

#define BELOW_SHIFT 4
#define FEW_SIBLINGS 8

static unsigned int folds_of(const struct sheet *sheet, const struct row *row)
{
	return GPOINTER_TO_UINT(g_hash_table_lookup(sheet->folds, ID_KEY(row->id)));
}

/* The row's parent has had its turn. */
static void apply_folds(const struct sheet *sheet, struct row *row)
{
	unsigned int folds = row_has_children(row) ? folds_of(sheet, row) : 0;
	enum fold inherited = row->parent == ROW_NONE ? 0 : sheet_row(sheet, row->parent)->below;
	enum fold own = folds % (1 << BELOW_SHIFT) ?: inherited;

	row->below = folds >> BELOW_SHIFT ?: inherited;
	row->unfolded = own ? own == FOLD_OPEN : row->open || sheet->filter;
}

void order_branch(struct sheet *sheet, uint32_t index)
{
	struct row *parent = sheet_row(sheet, index);
	uint32_t first = sheet->rows->len;

	if (!parent->more)
		return;
	parent->more = false;
	sheet->ops->branch(sheet->context, sheet, index);
	parent->child = first;
	for (uint32_t i = first; i < sheet->rows->len; i++) {
		struct row *row = sheet_row(sheet, i);

		row->wanted = true;
		row->depth = parent->depth + 1;
		row->child = ROW_NONE;
		row->sibling = i + 1 < sheet->rows->len ? i + 1 : ROW_NONE;
	}
}

void order_branch_all(struct sheet *sheet)
{
	for (uint32_t i = 0; sheet->rows->len < sheet->room && i < sheet->rows->len; i++)
		order_branch(sheet, i);
}

void order_link(struct sheet *sheet)
{
	struct row *rows = (struct row *)sheet->rows->data;
	uint32_t count;

	if (sheet->filter)
		order_branch_all(sheet);
	count = sheet->rows->len;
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
		sheet->is_tree |= row->parent != ROW_NONE || row->more;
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

/* The rows that wait for their turn are stacked at the far end of the order. */
void order_rows(struct sheet *sheet, const bool *also)
{
	uint32_t room = MAX(sheet->rows->len, sheet->room), waiting = room, count = 0;
	uint32_t *order = (uint32_t *)g_array_set_size(sheet->order, room)->data;
	uint32_t children = room ? list_siblings(sheet, sheet->first_root, order) : 0;

	while (sheet->is_tree && (children || waiting < room)) {
		struct row *row;

		waiting -= children;
		memmove(order + waiting, order + count, children * sizeof(*order));
		order[count] = order[waiting++];
		row = sheet_row(sheet, order[count]);
		apply_folds(sheet, row);
		if (row->unfolded)
			order_branch(sheet, order[count]);
		children = row->unfolded || (also && also[order[count]]) ?
				   list_siblings(sheet, row->child, order + count + 1) :
				   0;
		count++;
	}
	g_array_set_size(sheet->order, count + children);
}

void order_set_fold(struct sheet *sheet, const struct row *row, enum fold own, enum fold below)
{
	below = below ?: folds_of(sheet, row) >> BELOW_SHIFT;
	g_hash_table_insert(sheet->folds, ID_KEY(row->id),
			    GUINT_TO_POINTER(own | below << BELOW_SHIFT));
}

bool order_reveal(struct sheet *sheet, const struct row *row)
{
	g_autoptr(GPtrArray) ancestors = g_ptr_array_new();
	bool hidden = false;

	for (; row && row->parent != ROW_NONE; row = sheet_row(sheet, row->parent))
		g_ptr_array_add(ancestors, sheet_row(sheet, row->parent));
	for (unsigned int i = ancestors->len; i--;) {
		struct row *ancestor = ancestors->pdata[i];

		apply_folds(sheet, ancestor);
		if (!ancestor->unfolded)
			order_set_fold(sheet, ancestor, FOLD_OPEN, 0);
		hidden |= !ancestor->unfolded;
	}
	return hidden;
}

void order_forget_folds(struct sheet *sheet, const struct row *top)
{
	g_autofree bool *below = NULL;

	order_branch_all(sheet);
	below = g_new0(bool, sheet->rows->len);
	below[top - sheet_row(sheet, 0)] = true;
	for (uint32_t i = 0; i < sheet->rows->len; i++) {
		const struct row *row = sheet_row(sheet, i);

		if (row->parent == ROW_NONE || !below[row->parent] || row->child == ROW_NONE)
			continue;
		below[i] = true;
		g_hash_table_remove(sheet->folds, ID_KEY(row->id));
	}
}
