/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "model/detail.h"

void detail_set_result(struct record_detail *detail, GString *text,
		       const struct prototype *prototype, uint64_t raw)
{
	const struct value_type *type = prototype ? &prototype->result : &value_unknown;

	if (type->kind == VALUE_VOID) {
		detail->marks = MARK_VOID;
		return;
	}
	g_string_truncate(text, 0);
	value_append_result(text, type, raw);
	detail->result_text = text->str;
	detail->result = type->size && type->size < sizeof(raw) ?
				 raw & ((UINT64_C(1) << 8 * type->size) - 1) :
				 raw;
	detail->marks = MARK_RESULT | (value_errno(type, raw) ? MARK_FAILED : 0);
}
