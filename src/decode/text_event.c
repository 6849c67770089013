/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Lines that begin with a task: those of trace-cmd, and of the kernel's function tracer. */
#include "decode/text_scan.h"

#define TASK_MAX 80 /* with the name of an instance before it */

/* "[003] d.h2." after an optional "(tgid)", or in the latency format "3d.h2." */
static const char *scan_cpu_and_flags(const char *at, const char *end, struct text_line *line)
{
	const char *next;

	if (*at == '(' && (next = scan_find(at, end, ")")))
		at = scan_spaces(next + 1);
	if (*at != '[') {
		at = scan_id(at, &line->cpu, UINT16_MAX);
		return at ? scan_flags(at, line) : NULL;
	}
	at = scan_id(at + 1, &line->cpu, UINT16_MAX);
	if (!at || *at++ != ']')
		return NULL;
	if (scan_word(at, "-0x")) /* the flags, as `report -R` prints them */
		return at + strcspn(at, " \n");
	next = scan_flags(scan_spaces(at), line);
	return next ? next : at;
}

/* From the thread id to the colon after the time, and past the "(+12)" of --ts-diff. */
static const char *scan_context(const char *at, const char *end, struct text_line *line)
{
	const char *next;

	at = scan_id(at, &line->tid, INT32_MAX);
	at = at && *at == ' ' ? scan_cpu_and_flags(scan_spaces(at), end, line) : NULL;
	at = at ? scan_decimal(scan_spaces(at), NS_PER_S, &line->time) : NULL;
	if (!at || *at++ != ':')
		return NULL;
	at = scan_spaces(at);
	if (scan_word(at, "(+") && (next = scan_find(at, end, ")")))
		at = scan_spaces(next + 1);
	return at;
}

/* Takes "0x1f" and "31", or with `hex` also "1f". */
static bool scan_value(const char *at, const char *end, const char *key, bool hex, uint64_t *value)
{
	char *stop;

	at = scan_find(at, end, key);
	if (!at)
		return false;
	at += strlen(key);
	if (!g_ascii_isxdigit(*at))
		return false;
	*value = g_ascii_strtoull(at, &stop, hex || scan_word(at, "0x") ? 16 : 10);
	return stop > at;
}

/* "func=F depth=0 calltime=..." from `report -R`, and "--> F (0) (start: ..." from `report -N`. */
static enum text_kind scan_fields(const char *at, const char *end, bool is_exit,
				  struct text_line *line)
{
	bool raw = scan_word(at, "func=");
	const char *name = at + (raw ? strlen("func=") : strlen("--> ")), *stop = name;
	uint64_t depth, began, ended;

	while (*stop > ' ' && *stop != '+')
		stop++;
	if (stop == name || !scan_value(stop, end, raw ? " depth=" : " (", false, &depth) ||
	    depth > TEXT_MAX_DEPTH)
		return TEXT_UNREADABLE;
	line->function = span_of(name, stop);
	line->depth = (int32_t)depth;
	if (!is_exit)
		return TEXT_ENTRY;
	if (!scan_value(stop, end, raw ? "calltime=" : "start: ", true, &began) ||
	    !scan_value(stop, end, raw ? "rettime=" : "end: ", true, &ended) || ended < began)
		return TEXT_UNREADABLE;
	line->duration = ended - began;
	return TEXT_EXIT;
}

static enum text_kind scan_graph_event(const char *at, const char *end, bool is_exit,
				       struct text_line *line)
{
	const char *first = scan_spaces(at);

	if (scan_word(first, "func=") || scan_word(first, "--> ") || scan_word(first, "<-- "))
		return scan_fields(first, end, is_exit, line);
	return scan_graph_body(at, end, line);
}

/* "f <-caller" from the kernel; "f <-- caller" or just "f" from trace-cmd. */
static enum text_kind scan_function_event(const char *at, const char *end, struct text_line *line)
{
	const char *arrow = scan_find(at, end, " <-");
	const char *stop = arrow ? arrow : end;
	const char *bracket = scan_find(at, stop, "(");

	line->function = span_of(at, bracket ? bracket : stop);
	if (bracket && stop[-1] == ')' && bracket + 2 < stop)
		line->text = span_of(bracket + 1, stop - 1);
	if (arrow)
		line->caller = span_of(scan_spaces(arrow + (arrow[3] == '-' ? 4 : 3)), end);
	return line->function.length ? TEXT_FUNCTION : TEXT_UNREADABLE;
}

static enum text_kind scan_event(const char *at, const char *end, struct text_line *line)
{
	const char *next;

	if ((next = scan_word(at, "funcgraph_entry:")) ||
	    (next = scan_word(at, "fgraph_retaddr_entry:")))
		return scan_graph_event(next, end, false, line);
	if ((next = scan_word(at, "funcgraph_exit:")))
		return scan_graph_event(next, end, true, line);
	if ((next = scan_word(at, "function:")))
		return scan_function_event(scan_spaces(next), end, line);
	if (scan_word(at, "<stack trace>"))
		return TEXT_STACK;
	next = scan_find(at, end, " <-");
	if (next && !scan_find(at, next, ":"))
		return scan_function_event(at, end, line);
	line->text = span_of(at, end);
	return at < end ? TEXT_EVENT : TEXT_UNREADABLE;
}

enum text_kind scan_event_line(const char *at, const char *end, struct text_line *line)
{
	const char *limit = at + MIN(end - at, TASK_MAX);

	/* A task's name may hold dashes and digits itself. */
	for (const char *dash = at; dash < limit; dash++) {
		const char *event = *dash == '-' ? scan_context(dash + 1, end, line) : NULL;
		const char *instance;

		if (!event)
			continue;
		instance = scan_find(at, dash, ": ");
		line->task = span_of(instance ? scan_spaces(instance + 1) : at, dash);
		return scan_event(event, end, line);
	}
	return TEXT_UNREADABLE;
}
