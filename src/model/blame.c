/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "model/blame.h"

#include "model/calltree.h"

static bool has_error_of(const struct line *line, const struct line *other)
{
	return line->marks & MARK_FAILED && (int32_t)line->result == (int32_t)other->result;
}

/*
 * Marks the callees of `link` that carried its error, and returns the earliest. They are the last
 * that gave this error, and those that gave it just before, unless they were a try that was
 * repeated. Calls whose result is unknown are looked through. Adds the marks of all that it
 * looks at to `seen`.
 */
static struct line *mark_callees(const struct line *first, struct line *link, unsigned int *seen)
{
	unsigned int reach = link->depth + 1;
	struct line *cause = NULL;

	for (struct line *line = link; link->kind == LINE_EXIT && line-- > first;) {
		if (line->kind == LINE_ENTRY && line->depth <= link->depth)
			break;
		if (line->kind == LINE_ENTRY)
			reach = MIN(reach, line->depth);
		if (line->depth != reach || (line->context ^ link->context) & CONTEXT_INTERRUPT)
			continue;
		*seen |= line->marks;
		if (!(line->marks & MARK_RESULT)) {
			reach += line->kind == LINE_EXIT && !(line->marks & MARK_VOID);
			continue;
		}
		if (has_error_of(line, link) &&
		    !(cause && g_str_equal(cause->function, line->function))) {
			cause = line;
			cause->marks |= MARK_ERROR_CHAIN;
		} else if (cause && line->depth <= cause->depth) {
			break;
		}
	}
	return cause;
}

void blame_mark(GArray *lines)
{
	const struct line *first = &g_array_index(lines, struct line, 0);
	struct line *link = &g_array_index(lines, struct line, lines->len - 1), *cause;
	unsigned int seen = link->kind == LINE_LEAF ? MARK_RESULT : 0;

	link->marks |= MARK_ERROR_CHAIN;
	while ((cause = mark_callees(first, link, &seen)))
		link = cause;
	if ((seen & (MARK_RESULT | MARK_UNREAD)) == MARK_RESULT)
		link->marks |= MARK_ERROR_ORIGIN;
}
