/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "decode/halves.h"

#include "decode/field.h"
#include "model/pair.h"
#include "model/text.h"

#define TASK_STATES 0xff /* none is set for a task that could still run */

static bool add_half(struct tep_handle *tep, GArray *halves, const struct pair_end *end,
		     struct half half, GError **error)
{
	struct tep_event *event = tep_find_event_by_name(tep, end->system, end->event);

	if (!event)
		return fail(error, ERROR_FAILED, _("there is no event '%s'"), end->event);
	half.field = end->field ? tep_find_any_field(event, end->field) : NULL;
	/* A record has no address of its request, but the device and sector tell as much. */
	if (!half.field && g_strcmp0(end->field, "rq") == 0) {
		half.field = tep_find_field(event, "sector");
		half.device = tep_find_field(event, "dev");
	}
	if (half.names_task && g_strcmp0(end->field, "prev_pid") == 0)
		half.state = tep_find_field(event, "prev_state");
	if (end->field && (!half.field || half.field->flags & TEP_FIELD_IS_ARRAY))
		return fail(error, ERROR_FAILED, _("the event '%s' has no number named '%s'"),
			    end->event, end->field);
	half.event = event->id;
	g_array_insert_val(halves, half.kind == RECORD_END ? 0 : halves->len, half);
	return true;
}

static bool add_pair(struct tep_handle *tep, GArray *halves, const char *text, unsigned int index,
		     GError **error)
{
	g_autoptr(pair_t) pair = pair_parse(text, error);
	const struct preset *preset = pair ? pair->preset : NULL;
	struct half end = { RECORD_END, index, .per_thread = preset && preset->per_thread,
			    .names_task = preset && preset->requeues };
	struct half begin = end;

	begin.kind = RECORD_BEGIN;
	return pair && add_half(tep, halves, &pair->begin, begin, error) &&
	       add_half(tep, halves, &pair->end, end, error) &&
	       (!pair->also_begin.event ||
		!tep_find_event_by_name(tep, pair->also_begin.system, pair->also_begin.event) ||
		add_half(tep, halves, &pair->also_begin, begin, error)) &&
	       (!begin.names_task ||
		add_half(tep, halves,
			 &(struct pair_end){ pair->end.system, pair->end.event, "prev_pid" }, begin,
			 error));
}

GArray *halves_find(struct tep_handle *tep, GStrv pairs, GError **error)
{
	g_autoptr(GArray) halves = g_array_new(false, false, sizeof(struct half));

	for (unsigned int i = 0; i < list_length(pairs); i++)
		if (!add_pair(tep, halves, pairs[i], i, error))
			return NULL;
	return g_steal_pointer(&halves);
}

bool half_read(const struct half *half, const uint8_t *data, size_t size, struct record *record)
{
	uint64_t thread = record->tid ? record->tid : ~record->cpu;

	if ((half->field && !field_fits(half->field, size)) ||
	    (field_fits(half->state, size) && field_read(half->state, data) & TASK_STATES))
		return false;
	record->kind = half->kind;
	record->function = half->pair;
	record->duration = half->field ? field_read(half->field, data) : thread;
	if (field_fits(half->device, size))
		record->duration ^= field_read(half->device, data) << 36;
	if (half->per_thread)
		record->duration += thread << 42;
	if (half->names_task)
		record->tid = record->duration;
	return record->tid || !half->names_task;
}
