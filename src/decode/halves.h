/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the halves of event pairs in binary records. */
#pragma once

#include <event-parse.h>

#include "model/record.h"

struct half {
	enum record_kind kind;
	unsigned int pair;
	int event;
	const struct tep_format_field *field; /* NULL: matched by thread */
	const struct tep_format_field *device; /* a second part of the key, or NULL */
	const struct tep_format_field
		*state; /* if set, the half is there only for a preempted task */
	bool per_thread; /* the thread is part of the key */
	bool names_task; /* the key is the thread that the pair is about */
};

/* Returns struct half: those of all `pairs`, the ends first. */
GArray *halves_find(struct tep_handle *tep, GStrv pairs, GError **error);
/* Completes `record`, whose common part is set. Returns false if the data is no such half. */
bool half_read(const struct half *half, const uint8_t *data, size_t size, struct record *record);
