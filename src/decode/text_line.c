/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The columns of function_graph. Each of them can be turned off, so each is told by its form. */
#include "decode/text_scan.h"

#define TASK_COLUMN_MAX 40
#define DURATION_MARKS "+!#*@$"

static bool is_one_of(char character, const char *set)
{
	for (; *set; set++)
		if (*set == character)
			return true;
	return false;
}

const char *scan_flags(const char *at, struct text_line *line)
{
	const char *end = at + 3;

	if (!is_one_of(at[0], ".dDbX") || !is_one_of(at[1], ".NnpBbLl") ||
	    !is_one_of(at[2], ".hHszZ"))
		return NULL;
	while (end < at + 6 && (*end == '.' || g_ascii_isxdigit(*end)))
		end++;
	if (end == at + 3 || !is_one_of(*end, " " DURATION_MARKS))
		return NULL;
	line->preempt_count = MAX(g_ascii_xdigit_value(at[3]), 0);
	if (end > at + 4)
		line->preempt_count |= MAX(g_ascii_xdigit_value(at[4]), 0) << 4;
	line->context = (is_one_of(at[0], "dD") ? 0x01 : 0) | (is_one_of(at[0], "Db") ? 0x80 : 0) |
			(is_one_of(at[1], "NnBb") ? 0x04 : 0) |
			(is_one_of(at[1], "NpBL") ? 0x20 : 0) |
			(is_one_of(at[2], "hHZ") ? CONTEXT_HARDIRQ : 0) |
			(is_one_of(at[2], "sH") ? CONTEXT_SOFTIRQ : 0) |
			(is_one_of(at[2], "zZ") ? CONTEXT_NMI : 0);
	return end;
}

/* " 12.345 us |", with or without a mark, or an empty column. */
static const char *scan_duration(const char *at, uint64_t *duration)
{
	uint64_t ns;

	if (*at == '|')
		return at + 1;
	if (!scan_is_digit(*at)) {
		if (!is_one_of(*at, DURATION_MARKS))
			return NULL;
		at = scan_spaces(at + 1);
	}
	at = scan_decimal(at, NS_PER_US, &ns);
	at = at ? scan_word(scan_spaces(at), "us") : NULL;
	at = at ? scan_word(scan_spaces(at), "|") : NULL;
	if (at)
		*duration = ns;
	return at;
}

/* "name" or "name [module]" */
static const char *scan_function(const char *at, struct span *function)
{
	const char *start = at;

	while ((unsigned char)*at > ')')
		at++;
	if (at == start)
		return NULL;
	if (at[0] == ' ' && at[1] == '[') {
		for (at++; *at != ']'; at++)
			if (at[1] <= ' ')
				return NULL;
		at++;
	}
	*function = (struct span){ start, at - start };
	return at;
}

/* A result is "ret=V", or in Linux 6.5 to 6.12 "= V"; a caller is "<-name+0x6e/0xe0". */
static void scan_remarks(const char *at, const char *end, struct text_line *line)
{
	const char *close = scan_find(at, end, "*/");
	const char *result = scan_find(at, end, "ret=");
	const char *caller = scan_find(at, end, "/* <-");
	const char *value = result ? result + strlen("ret=") : NULL;

	if (!result && close && (result = scan_find(at, close, " = ")))
		value = result + strlen(" = ");
	if (result && (!close || close < result))
		close = scan_find(value, end, ")"); /* trace-cmd's "(ret=V)" */
	if (result && close > value)
		line->result = span_of(value, close);
	if (caller && close > caller + strlen("/* <-"))
		line->caller = span_of(caller + strlen("/* <-"),
				       result > caller + strlen("/* <-") ? result : close);
}

static enum text_kind scan_exit(const char *at, const char *end, struct text_line *line)
{
	const char *name;

	if (at == end)
		return TEXT_EXIT;
	/* A name that is cut off is no name. */
	name = scan_word(scan_spaces(at), "/* ");
	if (name && scan_find(name, end, " */") && *name != '=' && !scan_word(name, "ret="))
		scan_function(name, &line->function);
	scan_remarks(at, end, line);
	return TEXT_EXIT;
}

static enum text_kind scan_call(const char *at, const char *end, struct text_line *line)
{
	const char *arguments;

	at = scan_function(at, &line->function);
	if (!at || *at != '(')
		return TEXT_UNREADABLE;
	for (arguments = ++at; at < end; at++) {
		bool leaf = at[1] == ';';

		if (*at != ')' || !(leaf || (at[1] == ' ' && at[2] == '{')))
			continue;
		if (at > arguments)
			line->text = span_of(arguments, at);
		if (end - at > 3)
			scan_remarks(at, end, line);
		return leaf ? TEXT_LEAF : TEXT_ENTRY;
	}
	return TEXT_UNREADABLE;
}

/* `margin` is the number of spaces before a call of depth 0. */
static enum text_kind scan_indented(const char *at, const char *end, int margin,
				    struct text_line *line)
{
	const char *body = scan_spaces(at);

	if (body - at > 2 * TEXT_MAX_DEPTH)
		return TEXT_UNREADABLE;
	if (body - at >= margin)
		line->depth = (int32_t)(body - at - margin) / 2;
	if (*body == '}')
		return scan_exit(body + 1, end, line);
	if (body[0] != '/' || body[1] != '*')
		return scan_call(body, end, line);
	body = scan_spaces(body + 2);
	line->text = span_of(body, end);
	if (line->text.length >= 2 && scan_word(body + line->text.length - 2, "*/"))
		line->text = span_of(body, body + line->text.length - 2);
	return TEXT_EVENT;
}

enum text_kind scan_graph_body(const char *at, const char *end, struct text_line *line)
{
	const char *column = scan_spaces(at);
	const char *next = scan_duration(column, &line->duration);

	if (next)
		return scan_indented(next, end, 2, line);
	if (scan_word(column, "==========>"))
		return TEXT_INTERRUPT;
	if (scan_word(column, "<=========="))
		return TEXT_FILLER;
	return scan_indented(at, end, 1, line);
}

/* "task-12" between `at` and `end`, with spaces around it. */
static bool scan_task(const char *at, const char *end, struct span *task, int32_t *tid)
{
	const char *digits;

	at = scan_spaces(at);
	end = at < end ? at + span_of(at, end).length : at;
	for (digits = end; digits > at && scan_is_digit(digits[-1]);)
		digits--;
	if (digits == at || digits[-1] != '-' || !scan_id(digits, tid, INT32_MAX))
		return false;
	*task = (struct span){ at, digits - 1 - at };
	return true;
}

static const char *scan_task_column(const char *at, const char *end, struct text_line *line)
{
	const char *bar = memchr(at, '|', MIN(end - at, TASK_COLUMN_MAX));

	return bar && scan_task(at, bar, &line->task, &line->tid) ? bar + 1 : at;
}

/* Before Linux 5.0 no bar follows the flags. */
static const char *scan_flags_column(const char *at, struct text_line *line)
{
	const char *next = scan_flags(scan_spaces(at), line);

	if (!next)
		return at;
	return next[1] == '|' ? next + 2 : next;
}

static const char *scan_cpu(const char *at, struct text_line *line)
{
	int32_t cpu;

	at = scan_id(scan_spaces(at), &cpu, UINT16_MAX);
	if (!at || *at != ')')
		return NULL;
	line->cpu = cpu;
	return at + 1;
}

/* The absolute time in seconds, or the latency tracers' relative one in microseconds. */
static const char *scan_time_columns(const char *at, struct text_line *line)
{
	uint64_t time;
	const char *next = scan_decimal(scan_spaces(at), NS_PER_S, &time);

	if (next && (next = scan_word(scan_spaces(next), "|"))) {
		line->time = time;
		at = next;
	}
	next = scan_is_digit(*scan_spaces(at)) ? scan_duration(scan_spaces(at), &time) : NULL;
	if (!next || !scan_cpu(next, line))
		return at;
	if (!line->time)
		line->time = time + 1;
	return next;
}

static enum text_kind scan_switch(const char *at, const char *end, struct text_line *line)
{
	const char *arrow = scan_find(at, end, " => ");

	return arrow && scan_task(at, arrow, &line->task, &line->tid) &&
			       scan_task(arrow + 3, end, &line->next_task, &line->next_tid) ?
		       TEXT_SWITCH :
		       TEXT_UNREADABLE;
}

static enum text_kind scan_graph_line(const char *start, const char *end, struct text_line *line)
{
	const char *at = scan_cpu(start, line), *next;
	enum text_kind kind;

	if (!at) {
		at = scan_time_columns(start, line);
		next = scan_cpu(at, line);
		at = next ? next : at;
	}
	next = scan_duration(scan_spaces(at), &line->duration);
	/* Only a second or more has no decimals, so this is the end of a number that was cut. */
	if (next && at == start && line->duration < NS_PER_S && !memchr(at, '.', next - at))
		return TEXT_UNREADABLE;
	if (next)
		return scan_indented(next, end, 2, line);
	next = scan_flags_column(scan_task_column(at, end, line), line);
	/* With no column at all, it is more likely C that was pasted beside the trace. */
	if (next == start && !scan_find(start, end, "==") &&
	    !scan_duration(scan_spaces(next), &line->duration))
		return TEXT_UNREADABLE;
	kind = scan_graph_body(next, end, line);
	if (next == start && kind != TEXT_INTERRUPT && kind != TEXT_FILLER)
		return TEXT_UNREADABLE;
	return kind == TEXT_UNREADABLE && line->cpu != TEXT_NONE ? scan_switch(at, end, line) :
								   kind;
}

/* "CPU:1 [LOST 12 EVENTS]" from the kernel, "CPU:1 [12 EVENTS DROPPED]" from trace-cmd. */
static enum text_kind scan_loss(const char *at, const char *end, struct text_line *line)
{
	at = scan_id(at, &line->cpu, UINT16_MAX);
	if (!at || !scan_find(at, end, "EVENTS"))
		return TEXT_UNREADABLE;
	while (at < end && !scan_is_digit(*at))
		at++;
	if (!scan_number(at, &line->duration))
		line->duration = 0;
	return TEXT_LOSS;
}

/* Both kinds of header tell how many records the buffer holds, and how many were written. */
static enum text_kind scan_header(const char *at, const char *end, struct text_line *line)
{
	const char *counts = scan_word(at, "# entries-in-buffer/entries-written: ");
	uint64_t held, written;

	if (scan_word(at, "# latency: ") && (counts = scan_find(at + 1, end, "#")))
		counts++;
	counts = counts ? scan_number(counts, &held) : NULL;
	if (!counts || *counts != '/' || !scan_number(counts + 1, &written) || written <= held)
		return TEXT_FILLER;
	line->duration = written - held;
	return TEXT_OVERWRITTEN;
}

static enum text_kind scan_other_line(const char *at, const char *end, struct text_line *line)
{
	static const char *const fillers[] = {
		"----------", "*/", "(Overruns:",     "cpus=", "version = ",
		"Tracing \"", "^C", "Ending tracing", NULL,
	};
	const char *next;

	if (at == end)
		return TEXT_FILLER;
	if (*at == '#')
		return scan_header(at, end, line);
	if ((next = scan_word(at, "CPU:")))
		return scan_loss(next, end, line);
	if ((next = scan_word(at, "=> "))) {
		line->text = span_of(next, end);
		return TEXT_FRAME;
	}
	for (const char *const *filler = fillers; *filler; filler++)
		if (scan_word(at, *filler))
			return TEXT_FILLER;
	return scan_word(at, "CPU ") && scan_find(at, end, " is empty") ? TEXT_FILLER :
									  TEXT_UNREADABLE;
}

void text_line_parse(struct text_line *line, const char *start, const char *end)
{
	static const struct text_line blank = {
		.cpu = TEXT_NONE, .tid = TEXT_NONE, .depth = TEXT_NONE, .duration = DURATION_UNKNOWN
	};

	*line = blank;
	line->kind = scan_graph_line(start, end, line);
	if (line->kind != TEXT_UNREADABLE)
		return;
	*line = blank;
	start = scan_spaces(start);
	line->kind = *start == '#' ? TEXT_UNREADABLE : scan_event_line(start, end, line);
	if (line->kind != TEXT_UNREADABLE)
		return;
	*line = blank;
	line->kind = scan_other_line(start, end, line);
}
