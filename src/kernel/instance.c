/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "kernel/instance.h"

#include <errno.h>
#include <fcntl.h>
#include <tracefs.h>
#include <unistd.h>

#include "kernel/claims.h"
#include "kernel/control.h"
#include "kernel/events.h"
#include "kernel/journal.h"

/* A new instance copies some of these from the top level, and that may hold anything. */
static const char *const starting_values[][2] = {
	{ "tracing_on", "0" },
	{ "options/overwrite", "1" }, /* only this mode marks a loss in the stream */
	{ "options/disable_on_free", "1" },
	{ "options/stacktrace", "0" },
	{ "options/userstacktrace", "0" },
	{ "trace_clock", "mono" },
	{ "set_ftrace_filter", "" },
	{ "set_ftrace_notrace", "" },
	{ "set_ftrace_pid", "" },
	{ "set_ftrace_notrace_pid", "" },
	{ "set_event_pid", "" },
	{ "set_event_notrace_pid", "" },
};

/* The kernel changes some controls by itself, and what it has written is still fntop's to undo. */
static bool keeps_its_value(const char *file)
{
	return !g_str_has_suffix(file, "_pid") && !g_str_has_suffix(file, "buffer_size_kb") &&
	       !g_str_equal(file, "tracing_on");
}

bool instance_set(struct instance *instance, const char *file, const char *value, GError **error)
{
	if (!instance->borrowed)
		return control_write(instance->folder, file, value, error);
	if (control_is(instance->folder, file, value))
		return true;
	if (!journal_note(instance->journal, instance->tracefs, file, error) ||
	    !control_write(instance->folder, file, value, error))
		return false;
	if (keeps_its_value(file))
		journal_seal(instance->journal, instance->tracefs, file);
	return true;
}

bool instance_extend(struct instance *instance, const char *file, const char *tids, GError **error)
{
	return (!instance->borrowed ||
		journal_note(instance->journal, instance->tracefs, file, error)) &&
	       control_append(instance->folder, file, tids, error);
}

bool instance_set_graph_option(struct instance *instance, const char *file, GError **error)
{
	int lock = claims_lock(instance->tracefs, error);
	bool done;

	if (lock < 0)
		return false;
	done = claims_turn_on(instance->tracefs, instance->folder, file, error);
	close(lock);
	return done;
}

/* Says who or what occupies the top level, or returns NULL. */
static char *find_occupant(const char *tracefs)
{
	g_autofree char *borrower = claims_borrower();
	g_autofree char *tracer = control_read(tracefs, "current_tracer");
	g_auto(GStrv) filled = control_filled_buffers(tracefs);

	if (borrower)
		return g_strdup_printf(_("fntop (pid %ld) is using it"),
				       strtol(borrower + strlen(CLAIM_PREFIX), NULL, 10));
	if (g_strcmp0(tracer, "nop") != 0)
		return g_strdup_printf(
			_("another tool runs the tracer '%s' there (current_tracer)"),
			tracer ? tracer : "?");
	if (!control_is(tracefs, "set_event", ""))
		return g_strdup(_("another tool records events there (set_event)"));
	if (*filled)
		return g_strdup(_(
			"its buffer holds a trace that would be erased (empty the file 'trace')"));
	if (control_is(tracefs, "buffer_size_kb", "X"))
		return g_strdup(_("another tool has sized its buffers (buffer_size_kb)"));
	return NULL;
}

static bool borrow_top_level(struct instance *instance, GError **error)
{
	g_autofree char *occupant = find_occupant(instance->tracefs);

	if (occupant)
		return fail(
			error, ERROR_BUSY,
			_("this kernel allows one user of function_graph, at the top level of tracefs, and %s"),
			occupant);
	instance->borrowed = true;
	g_free(instance->folder);
	instance->folder = g_strdup(instance->tracefs);
	/* The closing of free_buffer changes these two. */
	return journal_note(instance->journal, instance->tracefs, "tracing_on", error) &&
	       journal_note(instance->journal, instance->tracefs, "buffer_size_kb", error);
}

static bool offers_graph(const char *folder)
{
	g_autofree char *tracers = control_read(folder, "available_tracers");

	return tracers && strstr(tracers, "function_graph");
}

static bool make_place(struct instance *instance, bool for_graph, GError **error)
{
	struct tracefs_instance *made;

	if (for_graph && !offers_graph(instance->tracefs))
		return fail(
			error, ERROR_UNSUPPORTED,
			_("this kernel has no function_graph tracer (CONFIG_FUNCTION_GRAPH_TRACER)"));
	made = tracefs_instance_create(instance->name);
	if (!made)
		return kernel_refusal(error, errno, _("make an instance in tracefs"));
	if (!for_graph || offers_graph(instance->folder)) {
		tracefs_instance_free(made);
		return true;
	}
	tracefs_instance_destroy(made);
	tracefs_instance_free(made);
	return borrow_top_level(instance, error);
}

/* If even the guardian dies, the closing of this file stops the recording and frees the buffers. */
static bool guard_buffers(struct instance *instance, GError **error)
{
	g_autofree char *path = g_build_filename(instance->folder, "free_buffer", NULL);

	instance->buffer_guard = open(path, O_WRONLY | O_CLOEXEC);
	return instance->buffer_guard >= 0 || kernel_refusal(error, errno, _("open free_buffer"));
}

static bool occupy(struct instance *instance, bool for_graph, GError **error)
{
	int lock = claims_lock(instance->tracefs, error);
	bool done;

	if (lock < 0)
		return false;
	done = claims_settle(instance->tracefs, error) &&
	       (instance->claim = claim_make(instance->name, error)) >= 0 &&
	       make_place(instance, for_graph, error) && guard_buffers(instance, error);
	close(lock);
	for (size_t i = 0; done && i < G_N_ELEMENTS(starting_values); i++) {
		const char *file = starting_values[i][0], *value = starting_values[i][1];

		if ((*value || instance->borrowed) && control_exists(instance->folder, file))
			done = instance_set(instance, file, value, error);
	}
	return done;
}

struct instance *instance_open(const char *tracefs, bool for_graph, GError **error)
{
	struct instance *instance = g_new0(struct instance, 1);

	instance->tracefs = g_strdup(tracefs);
	instance->name = g_strdup_printf(CLAIM_PREFIX "%d-%08x", getpid(), g_random_int());
	instance->folder = g_build_filename(tracefs, "instances", instance->name, NULL);
	instance->journal = claim_journal(instance->name);
	instance->claim = instance->buffer_guard = -1;
	if (guardian_start(&instance->guardian, tracefs, instance->name, error) &&
	    occupy(instance, for_graph, error))
		return instance;
	instance_close(instance);
	return NULL;
}

void instance_sweep(const char *tracefs)
{
	int lock = claims_lock(tracefs, NULL);

	if (lock >= 0) {
		claims_settle(tracefs, NULL);
		close(lock);
	}
}

void instance_close(struct instance *instance)
{
	/* Unhooking can take long, so it is done before the lock is taken. */
	if (instance->buffer_guard >= 0) {
		if (!instance->borrowed ||
		    journal_owns(instance->journal, instance->tracefs, "current_tracer"))
			control_write(instance->folder, "current_tracer", "nop", NULL);
		close(instance->buffer_guard);
	}
	if (instance->claim >= 0) {
		close(instance->claim);
		instance_sweep(instance->tracefs);
	}
	guardian_dismiss(&instance->guardian);
	g_free(instance->tracefs);
	g_free(instance->name);
	g_free(instance->folder);
	g_free(instance->journal);
	g_free(instance);
}

bool instance_claim_graph(struct instance *instance, GStrv roots, GError **error)
{
	int lock = claims_lock(instance->tracefs, error);
	bool done;

	if (lock < 0)
		return false;
	done = claim_graph(instance->claim, roots, error) &&
	       claims_settle(instance->tracefs, error);
	close(lock);
	return done;
}

struct tep_handle *instance_formats(const struct instance *instance, GError **error)
{
	static const char *const records[] = { "funcgraph_entry", "fgraph_retaddr_entry",
					       "funcgraph_exit", "function", "kernel_stack" };
	g_autofree char *path = g_build_filename(instance->folder, "events/header_page", NULL);
	g_autofree char *header = NULL;
	struct tep_handle *tep;
	size_t length;

	if (!g_file_get_contents(path, &header, &length, error))
		return NULL;
	tep = tep_alloc();
	tep_set_file_bigendian(tep, tep_is_bigendian());
	tep_set_long_size(tep, sizeof(long));
	tep_parse_header_page(tep, header, length, sizeof(long));
	for (size_t i = 0; i < G_N_ELEMENTS(records); i++)
		events_parse(tep, instance->tracefs, "ftrace", records[i], NULL);
	return tep;
}

bool instance_add_event(struct instance *instance, struct tep_handle *tep, const char *system,
			const char *name, GError **error)
{
	const struct tep_event *event;
	g_autofree char *file = NULL;

	if (tep_find_event_by_name(tep, system, name))
		return true;
	event = events_parse(tep, instance->tracefs, system, name, error);
	if (!event)
		return false;
	file = g_build_filename("events", event->system, name, "enable", NULL);
	return instance_set(instance, file, "1", error);
}
