/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The plan of an event pair. A raw tracepoint is cheaper, but only the other kind has fields. */
#include "collect/watch_keys.h"

static struct key key_of_field(const struct event_field *field, bool at_end)
{
	struct key key = {
		.name = field->name,
		.operand = { OPERAND_FIELD, field->size, field->is_signed, at_end,
			     .place = field->offset },
		.type = { field->is_signed ? VALUE_SIGNED : VALUE_UNSIGNED, field->size },
	};

	if (field->is_pointer)
		key.type.kind = VALUE_POINTER;
	if (field->is_text) {
		key.operand.kind = field->is_dynamic ? OPERAND_DYNAMIC_TEXT : OPERAND_TEXT;
		key.operand.size =
			field->is_dynamic ? KEY_TEXT_SIZE : MIN(field->size, KEY_TEXT_SIZE);
	}
	return key;
}

/* An event's fields, or the arguments of its raw tracepoint. Their names are lent. */
static GArray *keys_of_event(const struct event *event, bool raw, bool at_end)
{
	GArray *keys = g_array_new(false, false, sizeof(struct key));

	for (unsigned int i = 0; !raw && i < event->fields->len; i++) {
		struct key key =
			key_of_field(&g_array_index(event->fields, struct event_field, i), at_end);

		g_array_append_val(keys, key);
	}
	for (unsigned int i = 0; raw && event->raw && i < event->raw->count; i++) {
		struct key key = key_of_parameter(&event->raw->parameters[i], i);

		key.operand.at_end = at_end;
		g_array_append_val(keys, key);
	}
	return keys;
}

static bool find_match(struct plan *plan, int side, const char *name, struct operand *match,
		       GError **error)
{
	const struct event *event = plan->events[side];
	g_autoptr(GString) known = g_string_new(NULL);

	for (int raw = 0; raw < 2; raw++) {
		g_autoptr(GArray) keys = keys_of_event(event, raw, side);
		const struct key *key = keys_find(keys, name);

		for (unsigned int i = 0; i < keys->len; i++)
			g_string_append_printf(known, "%s%s", known->len ? ", " : "",
					       g_array_index(keys, struct key, i).name);
		if (key) {
			*match = key->operand;
			plan->raw[side] = raw;
			return true;
		}
	}
	return fail(error, ERROR_FAILED, _("%s has no field '%s'; it has %s"), event->label, name,
		    known->str);
}

static void add_event_keys(struct plan *plan, struct member *member, int side)
{
	g_autoptr(GArray) keys = keys_of_event(plan->events[side], plan->raw[side], side);
	const struct key *result = keys_find(keys, "ret") ?: keys_find(keys, "error");

	for (unsigned int i = 0; i < keys->len; i++)
		keys_add(member, g_array_index(keys, struct key, i), side ? "end." : "begin.");
	if (side && result)
		keys_add_result(member, *result);
}

/* The number is all that the record of sys_enter offers, and the raw tracepoint has it too. */
static void add_syscall_key(struct plan *plan, struct member *member)
{
	g_autoptr(GArray) keys = NULL;
	const struct key *id;

	plan->raw[0] |= plan->events[0]->raw && !plan->careful;
	keys = keys_of_event(plan->events[0], plan->raw[0], false);
	id = keys_find(keys, "id");
	if (id) {
		struct key key = { "syscall", id->operand, id->type };

		key.operand.meaning = MEANS_SYSCALL;
		keys_add(member, key, "");
	}
}

static void configure_matching(struct plan *plan)
{
	const struct preset *preset = plan->pair->preset;
	const struct spec *spec = plan->spec;
	struct watch_config *config = &plan->config;
	bool has_target = tasks_are_listed(spec) || spec->comm || spec->cgroup || spec->cpus->len;

	config->keep_first = preset && preset->keep_first;
	config->per_thread = preset && preset->per_thread;
	config->crosses = plan->pair->begin.field && !config->per_thread;
	config->counts_strays = !spec->where && !spec->cpus->len && !(preset && preset->requeues) &&
				!(config->crosses && has_target);
}

bool plan_add_pair(struct plan *plan, GError **error)
{
	const struct preset *preset;
	struct member *member;

	plan->pair = pair_parse(plan->name, error);
	if (!plan->pair)
		return false;
	preset = plan->pair->preset;
	member =
		plan_add_member(plan, plan->name, NULL,
				preset && preset->requeues ? MECHANISM_RUNQUEUE : MECHANISM_EVENTS);
	configure_matching(plan);
	if (plan->config.crosses && plan->spec->off_cpu)
		return fail(error, ERROR_FAILED,
			    _("--off-cpu follows one thread, but %s may end in another"),
			    plan->name);
	keys_add_common(member);
	for (int side = 0; side < 2; side++) {
		const struct pair_end *end = side ? &plan->pair->end : &plan->pair->begin;

		plan->events[side] = event_load(plan->kernel, end, error);
		if (!plan->events[side])
			return false;
		if (member->mechanism == MECHANISM_RUNQUEUE)
			continue;
		plan->raw[side] = !plan->events[side]->id;
		if (end->field &&
		    !find_match(plan, side, end->field, &member->site.match[side], error))
			return false;
		if (!side && strcmp(end->event, "sys_enter") == 0 && !end->field)
			add_syscall_key(plan, member);
		add_event_keys(plan, member, side);
	}
	if (!plan->by && preset)
		plan->by = preset->by;
	return true;
}

static bool reads_record(const struct operand *operand, bool at_end)
{
	return operand->at_end == at_end && operand->kind >= OPERAND_FIELD &&
	       operand->kind <= OPERAND_DYNAMIC_TEXT;
}

/* Interrupts' and the scheduler's events are safest raw: the other kind skips what interrupts it. */
static bool is_preemptible(const struct event *event)
{
	return !g_str_has_prefix(event->label, "irq") && !g_str_has_prefix(event->label, "sched:");
}

void plan_choose_event_hooks(struct plan *plan)
{
	const struct site *site = &((struct member *)plan->members->pdata[0])->site;

	for (int side = 0; side < 2; side++) {
		bool needs_record = reads_record(&site->by, side) ||
				    reads_record(&site->result, side) ||
				    reads_record(&site->match[side], side) ||
				    reads_record(&site->arguments[0], side);

		for (size_t i = 0; i < WATCH_TESTS; i++)
			needs_record |= reads_record(&site->tests[i].operand, side);
		plan->raw[side] |= plan->events[side]->raw && !needs_record &&
				   !(plan->careful && is_preemptible(plan->events[side]));
	}
}

bool plan_events_may_be_skipped(const struct plan *plan)
{
	for (int side = 0; side < 2 && !plan->pair->begin.field; side++)
		if (plan->raw[side] && plan->events[side]->id && is_preemptible(plan->events[side]))
			return true;
	return false;
}
