/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "kernel/events.h"

#include <errno.h>
#include <glob.h>
#include <tracefs.h>

#include "model/text.h"

static GStrv list_events(void)
{
	g_autofree char *text = tracefs_instance_file_read(NULL, "available_events", NULL);

	return text ? g_strsplit(g_strchomp(text), "\n", -1) : NULL;
}

GStrv events_list(struct kernel *kernel)
{
	return kernel_tracefs(kernel, NULL) ? list_events() : NULL;
}

static void explain_absence(const char *system, const char *event, GError **error)
{
	g_auto(GStrv) names = list_events();
	g_autofree char *typed = system ? g_strconcat(system, ":", event, NULL) : g_strdup(event);
	struct nearest *nearest = nearest_new(typed);
	g_autofree char *hint = NULL;

	for (char **name = names; name && *name; name++)
		nearest_offer(nearest, system ? *name : strchr(*name, ':') + 1);
	hint = nearest_finish(nearest);
	if (kernel_is_locked_down())
		kernel_refusal(error, EPERM, _("read the kernel's events"));
	else
		error_set(error, ERROR_FAILED, _("there is no tracepoint '%s'.%s"), typed, hint);
}

static struct tep_event *parse_format(struct tep_handle *tep, const char *path, const char *name,
				      GError **error)
{
	g_autofree char *folder = g_path_get_dirname(path);
	g_autofree char *parent = g_path_get_dirname(folder);
	g_autofree char *system = g_path_get_basename(parent);
	g_autofree char *text = NULL, *layout = NULL;
	g_auto(GStrv) parts = NULL;

	if (!g_file_get_contents(path, &text, NULL, NULL)) {
		kernel_refusal(error, EPERM, _("read the kernel's events"));
		return NULL;
	}
	/* No record is printed, and that part is where the parser has its faults. */
	parts = g_strsplit(text, "print fmt:", 2);
	layout = g_strconcat(*parts ?: "", "print fmt: \"\"\n", NULL);
	tep_parse_event(tep, layout, strlen(layout), system);
	return tep_find_event_by_name(tep, system, name) ?:
		       fail_null(error, ERROR_FAILED, _("cannot understand %s"), path);
}

struct tep_event *events_parse(struct tep_handle *tep, const char *tracefs, const char *system,
			       const char *name, GError **error)
{
	g_autofree char *pattern =
		g_strdup_printf("%s/events/%s/%s/format", tracefs, system ?: "*", name);
	struct tep_event *event = NULL;
	glob_t found = { 0 };

	glob(pattern, 0, NULL, &found);
	if (found.gl_pathc == 1)
		event = parse_format(tep, found.gl_pathv[0], name, error);
	else if (found.gl_pathc)
		error_set(error, ERROR_FAILED,
			  _("several subsystems have an event '%s'; write SUBSYSTEM:%s"), name,
			  name);
	else if (error)
		explain_absence(system, name, error);
	globfree(&found);
	return event;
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

static bool read_format(struct event *event, const char *tracefs, const struct pair_end *end,
			GError **error)
{
	struct tep_handle *tep = tep_alloc();
	const struct tep_event *parsed = events_parse(tep, tracefs, end->system, end->event, error);

	if (parsed) {
		g_free(event->label);
		event->label = g_strconcat(parsed->system, ":", event->name, NULL);
		event->id = parsed->id;
		add_fields(event, parsed);
	}
	tep_free(tep);
	return event->id;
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
	if (tracefs ? !read_format(event, tracefs, end, error) : !event->raw)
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
