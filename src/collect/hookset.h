/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Attaches the graph's BPF programs to functions, each by the best hook that the kernel has. */
#pragma once

#include <bpf/libbpf.h>

#include "collect/progress.h"
#include "kernel/kernel.h"
#include "kernel/link.h"
#include "model/health.h"

/* fentry and fexit wait for the kernel once to attach and twice to detach, function by function. */
#define HOOKSET_FEW 4

/* Whether these functions can all be hooked at once and without a limit on calls in flight. */
bool hookset_suits(const struct link_kinds *kinds, struct types *types, const GPtrArray *functions);

enum hook_choice {
	HOOK_CHEAPEST,
	HOOK_AS_MANY, /* the hook of a large set, even for a few */
	HOOK_UNPREEMPTED, /* one that runs with preemption off, if there is any */
	HOOK_EXIT_ONLY, /* these two are fexit and fentry; a function's first needs no wait */
	HOOK_ENTRY_ONLY,
};

/* One thread may add while another asks for what is skipped or missed. */
struct hookset *hookset_new(struct kernel *kernel, struct types *types);
/* Before the object is loaded: chooses its programs. */
bool hookset_prepare(struct hookset *hookset, struct bpf_object *object, GError **error);
/* Hooks struct function until `progress` is cancelled, and returns how many it could. */
unsigned int hookset_add(struct hookset *hookset, const struct symbols *symbols,
			 const GPtrArray *functions, enum hook_choice choice,
			 struct progress *progress);
/* False for a function that no hook of this kernel can serve. */
bool hookset_may_hook(const struct hookset *hookset, const struct function *function);
void hookset_detach(struct hookset *hookset);
void hookset_free(struct hookset *hookset);

/* Adds the kinds in use as the engine, the functions skipped, and the hooks missed as lost. */
void hookset_report(struct hookset *hookset, struct health *health);
