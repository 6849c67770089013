/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What one BPF watch is to hook and to read, worked out before anything is loaded. */
#pragma once

#include "bpf/watch.h"
#include "collect/source.h"
#include "kernel/events.h"
#include "kernel/link.h"

enum mechanism {
	MECHANISM_FENTRY,
	MECHANISM_MULTI,
	MECHANISM_SESSION,
	MECHANISM_KPROBE,
	MECHANISM_UPROBE,
	MECHANISM_EVENTS,
	MECHANISM_RUNQUEUE,
};

/* Something that `by` and `where` can name. */
struct key {
	char *name;
	struct operand operand;
	struct value_type type; /* its `names` are lent by a prototype */
};

/* One hooked function, or the pair. */
struct member {
	char *label, *name, *module;
	enum mechanism mechanism;
	uint64_t address; /* a BTF id, a kernel address or 0, or an offset in the file */
	struct prototype *prototype; /* or NULL */
	GArray *keys; /* struct key */
	const struct key *by, *result, *arguments[WATCH_ARGUMENTS]; /* into `keys`, or NULL */
	struct site site;
	unsigned int group; /* shared by those that need the same code; they rise from 0 */
};

struct plan {
	struct kernel *kernel;
	struct link_kinds links;
	struct spec *spec;
	char *name;
	const char *by; /* the spec's, or the preset's; or NULL */
	GPtrArray *members;
	GStrv skipped;
	struct watch_config config;
	bool careful; /* it avoids the hooks that the kernel skips under preemption */

	char *path; /* of the file with the user-space functions */
	struct pair *pair;
	struct event *events[2];
	bool raw[2]; /* whether each event is hooked as a raw tracepoint */
};

typedef struct plan plan_t;
/* Without `last_resort`, a watch that would need kprobes or leave functions out is unsupported. */
struct plan *plan_new(const struct source_request *request, bool last_resort, GError **error);
void plan_free(struct plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(plan_t, plan_free)

struct member *plan_add_member(struct plan *plan, const char *name, const char *module,
			       enum mechanism mechanism);
/* Whether a careful plan would differ from this one. */
bool plan_may_be_skipped(const struct plan *plan);
void plan_skip(struct plan *plan, const char *label, const char *reason);
size_t plan_row_size(const struct plan *plan);
const char *mechanism_name(enum mechanism mechanism);

/* In watch_pairs.c: adds the pair's member, and then chooses each event's kind of hook. */
bool plan_add_pair(struct plan *plan, GError **error);
void plan_choose_event_hooks(struct plan *plan);
bool plan_events_may_be_skipped(const struct plan *plan);
