/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The fields of binary records, read without trust in their formats. */
#pragma once

#include <event-parse.h>

#include "model/error.h"

static inline bool field_fits(const struct tep_format_field *field, size_t size)
{
	return field && field->offset >= 0 && field->size >= 0 &&
	       (size_t)field->offset + field->size <= size;
}

static inline uint64_t field_read(const struct tep_format_field *field, const uint8_t *data)
{
	uint64_t value = tep_read_number(field->event->tep, data + field->offset, field->size);

	/* The halves of a pair may hold one key in fields of different widths. */
	return field->flags & TEP_FIELD_IS_SIGNED && field->size == 4 ? (uint64_t)(int32_t)value :
									value;
}
