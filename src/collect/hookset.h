/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Attaches the graph's BPF programs to functions, each by the best hook that the kernel has. */
#pragma once

#include <bpf/libbpf.h>

#include "kernel/kernel.h"
#include "model/health.h"

/* fentry and fexit wait for the kernel once to attach and twice to detach, function by function. */
#define HOOKSET_FEW 4
#define HOOKSET_MAX_SINGLE 96

/* What a kernel offers. An attach type is -1 where it has no such hook. */
struct hook_kinds {
	int fsession_multi, kprobe_session;
	bool session_takes_context;
};

struct hook_kinds hook_kinds_probe(struct types *types);
bool hook_kinds_have_multi(const struct hook_kinds *kinds);
/* Whether these functions can all be hooked at once and without a limit on calls in flight. */
bool hook_kinds_suit(const struct hook_kinds *kinds, struct types *types,
		     const GPtrArray *functions);

enum hook_choice {
	HOOK_CHEAPEST,
	HOOK_AS_MANY, /* the hook of a large set, even for a few */
	HOOK_UNPREEMPTED, /* one that runs with preemption off, if there is any */
};

/* One thread may add while another asks for what is skipped or missed. */
struct hookset *hookset_new(struct kernel *kernel, struct types *types);
/* Before the object is loaded: chooses its programs. */
bool hookset_prepare(struct hookset *hookset, struct bpf_object *object, GError **error);
/* Hooks struct function, and returns how many it could. */
unsigned int hookset_add(struct hookset *hookset, const struct symbols *symbols,
			 const GPtrArray *functions, enum hook_choice choice);
void hookset_detach(struct hookset *hookset);
void hookset_free(struct hookset *hookset);

/* Adds the kinds in use as the engine, the functions skipped, and the hooks missed as lost. */
void hookset_report(struct hookset *hookset, struct health *health);

/* Calls `found` with the address of each function, namesakes included. */
void hookset_find_addresses(const struct symbols *symbols, const GPtrArray *functions,
			    void (*found)(void *data, const struct function *function,
					  uint64_t address),
			    void *data);
