/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The names of the rows of a breakdown, from the values that the kernel saw. */
#pragma once

#include "collect/watch_plan.h"

struct label {
	char *text, *where; /* as in struct part */
};

/* `symbols` may be NULL, and must outlive the labels. */
struct labels *labels_new(const struct plan *plan, const struct symbols *symbols);
void labels_free(struct labels *labels);
/* Lent. Row 0 is "other". */
const struct label *labels_get(struct labels *labels, unsigned int row,
			       const struct part_name *name);
