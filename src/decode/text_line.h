/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One line of a trace, as the kernel, perf, trace-cmd or perf-tools prints it. */
#pragma once

#include "model/record.h"

/* So many bytes after a line's newline must be readable. */
#define TEXT_LINE_SLACK 8
#define TEXT_MAX_DEPTH 1000

enum text_kind {
	TEXT_UNREADABLE,
	TEXT_FILLER, /* a header, a rule or a blank line */
	TEXT_ENTRY,
	TEXT_EXIT,
	TEXT_LEAF,
	TEXT_FUNCTION,
	TEXT_EVENT, /* `text` */
	TEXT_STACK, /* the frames follow */
	TEXT_FRAME, /* `text` */
	TEXT_SWITCH, /* from `tid` and `task` to `next_tid` and `next_task` */
	TEXT_INTERRUPT, /* the next entry is that of an interrupt */
	TEXT_LOSS, /* of `duration` records; 0 if the number is unknown */
	TEXT_OVERWRITTEN, /* `duration` records, before the trace begins */
};

struct span {
	const char *start; /* NULL if the line has no such part */
	size_t length;
};

enum { TEXT_NONE = -1 };

struct text_line {
	enum text_kind kind;
	int32_t cpu, tid, next_tid; /* or TEXT_NONE */
	int32_t depth; /* TEXT_NONE if the indentation is gone */
	uint8_t context, preempt_count;
	uint64_t time; /* 0 if unknown */
	uint64_t duration; /* or DURATION_UNKNOWN */
	struct span task, next_task, function, text, caller, result;
};

/* `end` points at the newline, or at the carriage return before it. The spans point into the text. */
void text_line_parse(struct text_line *line, const char *start, const char *end);
