/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Call records: what engines and file readers hand to the assembler. The records of one thread
 * must come in order, and so must the halves of a pair.
 */
#pragma once

#include "model/call.h"

#define DURATION_UNKNOWN UINT64_MAX

enum record_kind {
	RECORD_ENTRY,
	RECORD_EXIT, /* a leaf is an entry and then an exit */
	RECORD_FUNCTION, /* of the function tracer */
	RECORD_STACK, /* the detail's `text` holds the frames, one to a line */
	RECORD_EVENT, /* the detail's `text` is shown as a comment */
	RECORD_SWITCH, /* `tid` leaves its CPU to the thread whose id is `function` */
	RECORD_LOSS, /* `duration` records were lost; 0 if the number is unknown */
	RECORD_BEGIN, /* of the pair whose index is `function`; `duration` is the key to match */
	RECORD_END,
};

/* What few records have. Its strings are lent, and NULL when unknown. */
struct record_detail {
	const char *text; /* of an entry: its arguments, without brackets */
	const char *caller;
	const char *result_text;
	uint64_t result; /* the register, cut to the size of its type */
	uint8_t marks; /* MARK_RESULT and MARK_FAILED, or MARK_UNREAD, or MARK_VOID */
};

struct record {
	uint16_t kind;
	uint8_t context; /* the kernel's flags; see CONTEXT_HARDIRQ */
	uint8_t preempt_count;
	int32_t tid; /* 0 for an idle task or an unknown one: each CPU then has its own stack */
	uint16_t cpu;
	uint16_t depth; /* orders a thread's open calls; it may start anywhere and may jump */
	uint64_t time; /* 0 if unknown */
	uint64_t function; /* any key that the source can label; 0 in an exit that names none */
	uint64_t duration; /* of an exit; it may be DURATION_UNKNOWN */
	const struct record_detail *detail; /* or NULL */
};

/* Turns the `function` of a record into a new string, "name" or "name [module]". */
struct labeller {
	char *(*label)(void *data, uint64_t function);
	void *data;
};

struct line_sink {
	/* Gets every line of the trace, in the collector's thread. The line is only lent. */
	void (*write)(void *data, const struct line *line);
	/* Called when there is a lull. Returns false once nobody reads any more. */
	bool (*flush)(void *data);
	void *data;
};
