/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "model/pair.h"

#include <string.h>

#include "model/text.h"

/* A field is one of the event's format, or else an argument of its raw tracepoint. */
const struct preset presets[] = {
	{ "block", "block:block_rq_issue.rq,block:block_rq_complete.rq",
	  N_("Block I/O, from issue to completion of each request") },
	{ "runqueue", "sched:sched_wakeup.pid,sched:sched_switch.next_pid",
	  N_("Waiting for a CPU, after a wake-up or a preemption"),
	  .also_begin = "sched:sched_wakeup_new.pid", .requeues = true },
	{ "lock", "lock:contention_begin.lock_addr,lock:contention_end.lock_addr",
	  N_("Waiting for a contended lock"), .keep_first = true, .per_thread = true },
	{ "irq", "irq:irq_handler_entry,irq:irq_handler_exit", N_("Hard interrupt handlers") },
	{ "softirq", "irq:softirq_entry,irq:softirq_exit", N_("Soft interrupt handlers") },
	{ "workqueue", "workqueue:workqueue_execute_start,workqueue:workqueue_execute_end",
	  N_("Work items of kernel workers") },
	{ "syscall", "raw_syscalls:sys_enter,raw_syscalls:sys_exit", N_("System calls, by name"),
	  .by = "syscall" },
	{ NULL },
};

static bool is_word(const char *text)
{
	return *text && !text[strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-")];
}

static bool parse_end(const char *text, struct pair_end *end)
{
	g_autofree char *copy = g_strstrip(g_strdup(text));
	char *event = strchr(copy, ':'), *field;

	if (event) {
		*event++ = '\0';
		end->system = g_strdup(copy);
	} else {
		event = copy;
	}
	field = strchr(event, '.');
	if (field)
		*field++ = '\0';
	end->event = g_strdup(event);
	end->field = g_strdup(field);
	return is_word(event) && (!end->system || is_word(end->system)) &&
	       (!field || is_word(field));
}

static void *refuse(const char *text, GError **error)
{
	struct nearest *nearest = nearest_new(text);
	g_autofree char *hint = NULL;

	for (const struct preset *preset = presets; preset->name; preset++)
		nearest_offer(nearest, preset->name);
	hint = nearest_finish(nearest);
	return fail_null(error, ERROR_USAGE,
			 _("'%s' is neither BEGIN[.FIELD],END[.FIELD] nor a ready-made pair.%s"),
			 text, hint);
}

struct pair *pair_parse(const char *text, GError **error)
{
	g_autoptr(pair_t) pair = g_new0(struct pair, 1);
	g_auto(GStrv) ends = NULL;

	for (const struct preset *preset = presets; preset->name; preset++)
		if (strcmp(preset->name, text) == 0)
			pair->preset = preset;
	ends = g_strsplit(pair->preset ? pair->preset->events : text, ",", -1);
	if (g_strv_length(ends) != 2 || !parse_end(ends[0], &pair->begin) ||
	    !parse_end(ends[1], &pair->end))
		return refuse(text, error);
	if (!pair->begin.field != !pair->end.field)
		return fail_null(error, ERROR_USAGE,
				 _("'%s' names a field of one event; name one of each, or none"),
				 text);
	if (pair->preset && pair->preset->also_begin)
		parse_end(pair->preset->also_begin, &pair->also_begin);
	return g_steal_pointer(&pair);
}

static void end_clear(struct pair_end *end)
{
	g_free(end->system);
	g_free(end->event);
	g_free(end->field);
}

void pair_free(struct pair *pair)
{
	if (!pair)
		return;
	end_clear(&pair->begin);
	end_clear(&pair->end);
	end_clear(&pair->also_begin);
	g_free(pair);
}
