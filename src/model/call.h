/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Lines of a trace, and single calls that were kept. */
#pragma once

#include "model/error.h"

enum line_kind {
	LINE_ENTRY, /* "f() {" */
	LINE_EXIT, /* "}" */
	LINE_LEAF, /* "f();" */
	LINE_FUNCTION, /* of the function tracer: "f <-caller" */
	LINE_STACK, /* `text` holds the frames, one to a line */
	LINE_EVENT, /* `text` holds a tracepoint's or a file's comment */
	LINE_SWITCH, /* the task leaves its CPU; `text` names the next one */
	LINE_LOSS, /* `duration` records were lost here; 0 if the number is unknown */
};

/* The kernel's own bits for the context of a record. */
enum { CONTEXT_HARDIRQ = 0x08, CONTEXT_SOFTIRQ = 0x10, CONTEXT_NMI = 0x40 };

enum {
	MARK_RESULT = 1, /* `result` holds a value */
	MARK_FAILED = 2, /* and it is an error */
	MARK_ERROR_CHAIN = 4, /* which was carried up to the root; otherwise it was handled */
	MARK_ERROR_ORIGIN = 8, /* the innermost call of that chain */
	MARK_UNREAD = 16, /* it has a result, which no hook was there to read */
	MARK_VOID = 32, /* it has none */
};

/* Its strings belong to whatever holds the line, and are NULL when unknown. */
struct line {
	uint64_t serial; /* rises through a run, so it names a line across snapshots */
	uint64_t time, duration, result;
	const char *function; /* "name" or "name [module]" */
	const char *task;
	const char *text; /* the arguments, without brackets; or see enum line_kind */
	const char *result_text, *caller;
	int32_t tid;
	uint16_t cpu, depth;
	uint8_t kind, marks, context, preempt_count;
};

/* Tells threads apart: each CPU has its own idle task, and its own unknown one. */
static inline int32_t thread_identity(int32_t tid, uint16_t cpu)
{
	return tid > 0 ? tid : ~cpu;
}

#define TRACE_RECENT_LINES 16384 /* that a run keeps */

/* Lines that own their strings. Reference-counted; immutable once shared. */
struct trace {
	GArray *lines; /* struct line, oldest first */
	GStringChunk *strings;
	GAsyncQueue *spares; /* where `lines` goes in the end, or NULL; see spares.h */
};

struct trace *trace_new(void);
void trace_append(struct trace *trace, const struct line *line); /* copies the strings */
struct trace *trace_ref(struct trace *trace);
void trace_unref(struct trace *trace);

static inline const char *trace_intern(struct trace *trace, const char *text)
{
	return text ? g_string_chunk_insert_const(trace->strings, text) : NULL;
}

/* Reference-counted; immutable once shared. Strings are NULL when unknown. */
struct call {
	uint64_t time; /* its start, since the start of the run */
	uint64_t duration;
	char *function, *task, *arguments, *result;
	int32_t tid;
	uint32_t cpu;
	bool failed;
	GStrv stack; /* the kernel stack, innermost first */
	struct trace *trace; /* its own call tree, or NULL */
};

struct call *call_new(void);
struct call *call_ref(struct call *call);
void call_unref(struct call *call);
int call_compare(const void *left, const void *right); /* sorts a GPtrArray, slowest first */

/* A bounded choice among calls: the slowest, and the first failed and of each power of two. */
#define KEEPER_SLOWEST 32
#define KEEPER_PER_OCTAVE 4
#define KEEPER_FAILED 32

struct keeper;
struct keeper *keeper_new(void);
void keeper_free(struct keeper *keeper);
/* Whether such a call would be kept: ask before paying to build one. */
bool keeper_wants(const struct keeper *keeper, uint64_t duration, bool failed);
void keeper_offer(struct keeper *keeper, struct call *call); /* takes its own reference */
/* Adds a reference to each kept call to `calls`, slowest first. */
void keeper_list(const struct keeper *keeper, GPtrArray *calls);
