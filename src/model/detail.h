/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Builds the details of call records from raw registers, for every engine alike. */
#pragma once

#include "model/record.h"
#include "model/value.h"

/* Sets the result and its marks. Its text goes into `text`, which must stay. `prototype` may be NULL. */
void detail_set_result(struct record_detail *detail, GString *text,
		       const struct prototype *prototype, uint64_t raw);
