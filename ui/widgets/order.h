/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which of a sheet's rows are in view, and in what order: its filter, sort and folds. For sheet.c. */
#pragma once

#include "ui/widgets/sheet.h"

G_STATIC_ASSERT(sizeof(gpointer) == sizeof(uint64_t));
#define ID_KEY(id) GSIZE_TO_POINTER(id)

/* Chains each wanted row to its parent. A filter keeps the ancestors of what it matches. */
void order_link(struct sheet *sheet);
/* Has the view add, and then links, the children that are still to come: of one row, or of all. */
void order_branch(struct sheet *sheet, uint32_t index);
void order_branch_all(struct sheet *sheet);
/* Lists the linked rows that are in view. `also` marks rows to unfold this once, and may be NULL. */
void order_rows(struct sheet *sheet, const bool *also);

/* These take effect at the next order_rows(). */
void order_set_fold(struct sheet *sheet, const struct row *row, enum fold own,
		    enum fold below); /* 0 leaves those below as they are */
void order_forget_folds(struct sheet *sheet, const struct row *top); /* of the rows below it */
/* Unfolds the ancestors of a row, which may be NULL, and returns whether any was folded. */
bool order_reveal(struct sheet *sheet, const struct row *row);
