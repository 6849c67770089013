/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "kernel/events.h"

#include <errno.h>
#include <event-parse.h>
#include <glob.h>
#include <tracefs.h>

#include "model/text.h"

GStrv events_list(struct kernel *kernel)
{
	g_autofree char *text = NULL;

	if (kernel_tracefs(kernel, NULL))
		text = tracefs_instance_file_read(NULL, "available_events", NULL);
	return text ? g_strsplit(g_strchomp(text), "\n", -1) : NULL;
}

static bool explain_absence(struct kernel *kernel, const struct pair_end *end, GError **error)
{
	g_auto(GStrv) names = events_list(kernel);
	g_autofree char *typed =
		g_strjoin(":", end->system ?: end->event, end->system ? end->event : NULL, NULL);
	struct nearest *nearest = nearest_new(typed);
	g_autofree char *hint = NULL;

	for (char **name = names; name && *name; name++)
		nearest_offer(nearest, end->system ? *name : strchr(*name, ':') + 1);
	hint = nearest_finish(nearest);
	if (kernel_is_locked_down())
		return kernel_refusal(error, EPERM, _("read the kernel's events"));
	return fail(error, ERROR_FAILED, _("there is no tracepoint '%s'.%s"), typed, hint);
}

static void field_clear(void *data)
{
	g_free(((struct event_field *)data)->name);
}

static void add_fields(struct event *event, const struct tep_event *parsed)
{
	for (const struct tep_format_field *from = parsed->format.fields; from; from = from->next) {
		struct event_field field = {
			.offset = from->offset,
			.size = from->size,
			.is_signed = from->flags & TEP_FIELD_IS_SIGNED,
			.is_text = from->flags & TEP_FIELD_IS_STRING && strstr(from->type, "char"),
			.is_dynamic = from->flags & TEP_FIELD_IS_DYNAMIC,
			.is_pointer = from->flags & TEP_FIELD_IS_POINTER,
		};

		if (from->flags & TEP_FIELD_IS_RELATIVE ||
		    (!field.is_text && (from->flags & TEP_FIELD_IS_ARRAY || field.size > 8)))
			continue;
		/* A system call's arguments all take eight bytes, whatever their type. */
		if (strcmp(from->type, "int") == 0) {
			field.size = sizeof(int);
			field.is_signed = true;
		}
		field.name = g_strdup(from->name);
		g_array_append_val(event->fields, field);
	}
}

static bool read_format(struct event *event, const char *path, GError **error)
{
	g_autofree char *folder = g_path_get_dirname(path);
	g_autofree char *parent = g_path_get_dirname(folder);
	g_autofree char *system = g_path_get_basename(parent);
	g_autofree char *text = NULL;
	struct tep_event *parsed = NULL;
	struct tep_handle *tep;
	char *print;

	if (!g_file_get_contents(path, &text, NULL, NULL))
		return kernel_refusal(error, EPERM, _("read the kernel's events"));
	/* Only the layout matters, and the parser trips over some of the rest. */
	print = strstr(text, "print fmt:");
	if (print)
		*print = '\0';
	tep = tep_alloc();
	tep_parse_event(tep, text, strlen(text), system);
	parsed = tep_get_first_event(tep);
	if (parsed) {
		g_free(event->label);
		event->label = g_strconcat(system, ":", event->name, NULL);
		event->id = parsed->id;
		add_fields(event, parsed);
	}
	tep_free(tep);
	return event->id || fail(error, ERROR_FAILED, _("cannot understand %s"), path);
}

static bool find_format(struct kernel *kernel, const char *tracefs, const struct pair_end *end,
			struct event *event, GError **error)
{
	g_autofree char *pattern =
		g_strdup_printf("%s/events/%s/%s/format", tracefs, end->system ?: "*", end->event);
	glob_t found = { 0 };
	bool done;

	if (glob(pattern, 0, NULL, &found) != 0)
		done = explain_absence(kernel, end, error);
	else if (found.gl_pathc > 1)
		done = fail(error, ERROR_FAILED,
			    _("several subsystems have an event '%s'; write SUBSYSTEM:%s"),
			    end->event, end->event);
	else
		done = read_format(event, found.gl_pathv[0], error);
	globfree(&found);
	return done;
}

struct event *event_load(struct kernel *kernel, const struct pair_end *end, GError **error)
{
	g_autoptr(types_t) types = kernel_types(kernel, NULL);
	g_autoptr(event_t) event = g_new0(struct event, 1);
	const char *tracefs;

	event->name = g_strdup(end->event);
	event->label = g_strdup(end->event);
	event->fields = g_array_new(false, false, sizeof(struct event_field));
	g_array_set_clear_func(event->fields, field_clear);
	event->raw = types ? types_tracepoint(types, end->event) : NULL;
	tracefs = kernel_tracefs(kernel, event->raw ? NULL : error);
	if (tracefs ? !find_format(kernel, tracefs, end, event, error) : !event->raw)
		return NULL;
	return g_steal_pointer(&event);
}

void event_free(struct event *event)
{
	if (!event)
		return;
	g_free(event->name);
	g_free(event->label);
	g_array_unref(event->fields);
	prototype_free(event->raw);
	g_free(event);
}
