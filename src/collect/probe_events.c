/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collect/probe_events.h"

#include <errno.h>

#include "collect/calibration.h"
#include "model/detail.h"

#define CLOCK_PERIOD 1024 /* records */
#define HOOK_SIZE 10 /* a return address this near to a function's start is that of its hook */

struct probe_events {
	struct probes *probes;
	struct lookup *lookup;
	struct ring_buffer *ring;
	probe_event_taker *take;
	void *data;
	uint64_t deadline, taken;
	GString *text;
};

static int take_event(void *data, void *event, size_t size)
{
	struct probe_events *events = data;

	events->take(events->data, event, size);
	return ++events->taken % CLOCK_PERIOD == 0 && clock_now() > events->deadline ? -ETIME : 0;
}

struct probe_events *probe_events_new(struct probes *probes, struct lookup *lookup,
				      probe_event_taker *take, void *data, GError **error)
{
	struct probe_events *events = g_new0(struct probe_events, 1);

	*events = (struct probe_events){ probes, lookup, .take = take, .data = data,
					 .text = g_string_new(NULL) };
	events->ring = ring_buffer__new(bpf_object__find_map_fd_by_name(probes->object, "events"),
					take_event, events, NULL);
	if (events->ring)
		return events;
	kernel_refusal(error, errno, _("map BPF memory"));
	probe_events_free(events);
	return NULL;
}

void probe_events_free(struct probe_events *events)
{
	ring_buffer__free(events->ring);
	g_string_free(events->text, true);
	g_free(events);
}

int probe_events_fd(const struct probe_events *events)
{
	return ring_buffer__epoll_fd(events->ring);
}

void probe_events_read(struct probe_events *events, uint64_t deadline)
{
	events->deadline = deadline;
	ring_buffer__consume(events->ring);
}

/* Quotes and the end of a comment are escaped too, so that a line can be read back. */
static void append_string(GString *out, const char *text)
{
	size_t length = strnlen(text, GRAPH_STRING_SIZE);

	g_string_append_c(out, '"');
	for (size_t i = 0; i < length; i++) {
		if (text[i] == '"' || text[i] == '\\' ||
		    (i && text[i - 1] == '*' && text[i] == '/'))
			g_string_append_c(out, '\\');
		g_string_append_c(out, text[i]);
	}
	g_string_append(out, length >= GRAPH_STRING_SIZE - 1 ? "\"..." : "\"");
}

static void append_arguments(GString *out, const struct prototype *prototype,
			     const struct graph_long_event *event)
{
	struct graph_role role = probes_find_strings(prototype);

	for (unsigned int i = 0; i < prototype->count; i++) {
		g_string_append_printf(out, "%s%s=", i ? ", " : "", prototype->parameters[i].name);
		value_append(out, &prototype->parameters[i].type, event->arguments[i]);
		for (unsigned int j = 0; j < GRAPH_STRINGS; j++)
			if (role.strings[j].kind && role.strings[j].argument == i &&
			    event->has_string[j])
				append_string(g_string_append_c(out, ' '), event->strings[j]);
	}
}

bool probe_events_is_machinery(const char *name)
{
	static const char *const prefixes[] = {
		"bpf_prog_",	     "__bpf_prog_",  "bpf_trampoline_", "__bpf_tramp_",
		"bpf_get_",	     "__bpf_get_",   "bpf_ktime_",	"bpf_probe_read",
		"bpf_ringbuf_",	     "bpf_session_", "bpf_this_cpu",	"get_func_",
		"is_endbr",	     "htab_",	     "__htab_",		"lookup_nulls_elem_raw",
		"lookup_elem_raw",   "bpf_lru_",     "__bpf_lru_",	"bpf_common_lru_",
		"kprobe_multi_",     "fprobe_",	     "__fprobe_",	"rethook_",
		"arch_rethook_",     "ftrace_",	     "arch_ftrace_",	"function_graph_enter",
		"return_to_handler", "__rcu_read_",  "migrate_disable", "migrate_enable",
		"preempt_count_",
	};

	for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
		if (g_str_has_prefix(name, prefixes[i]))
			return true;
	return false;
}

static bool is_caller(struct lookup *lookup, uint64_t address)
{
	const struct symbol *symbol = lookup_symbol(lookup, address);

	return symbol && !probe_events_is_machinery(symbol->name) &&
	       address - symbol->address >= HOOK_SIZE;
}

/* Another hook may have replaced the return address. Only the unwinder then knows the true one. */
static const char *find_caller(const struct probe_events *events,
			       const struct graph_long_event *event)
{
	uint64_t address = event->returns[event->returns[0] - event->head.function < HOOK_SIZE];
	unsigned int first = 0;

	/* The frames before the function's own, where the stack has that, are the hook's. */
	for (unsigned int i = 0; i < GRAPH_FRAMES && !first; i++)
		if (event->frames[i] - event->head.function < HOOK_SIZE)
			first = i + 1;
	for (unsigned int i = first; !is_caller(events->lookup, address); i++) {
		if (i == GRAPH_FRAMES || !events->probes->config.unwinds)
			return NULL;
		address = event->frames[i];
	}
	return lookup_place(events->lookup, address, true);
}

bool probe_events_detail(struct probe_events *events, const struct graph_event *event, size_t size,
			 struct record_detail *detail)
{
	const struct graph_long_event *entry = (const struct graph_long_event *)event;
	const struct graph_config *config = &events->probes->config;
	const struct prototype *prototype;

	if (event->kind == EVENT_EXIT ? !config->results : size < sizeof(*entry))
		return false;
	prototype = lookup_prototype(events->lookup, event->function);
	if (event->kind == EVENT_EXIT) {
		detail_set_result(detail, events->text, prototype, event->result);
		return true;
	}
	if (config->arguments && prototype) {
		append_arguments(g_string_truncate(events->text, 0), prototype, entry);
		detail->text = events->text->str;
	}
	if (config->callers)
		detail->caller = find_caller(events, entry);
	return true;
}
