/* SPDX-License-Identifier: GPL-2.0-or-later */
/* BPF links of every kind as plain descriptors, and what the kernel says of a program. */
#pragma once

#include <bpf/libbpf.h>

#include "kernel/functions.h"
#include "kernel/types.h"

/* What a kernel offers. An attach type is -1 where it has no such link. */
struct link_kinds {
	int fentry_multi, fexit_multi, fsession_multi, kprobe_session;
	bool session_is_exact; /* kprobe.session keeps returns on each task's stack, not in a pool */
	bool session_takes_context;
};

struct link_kinds link_find_kinds(struct types *types);
/* Whether one link can hook both ends of many functions. */
bool link_has_session(const struct link_kinds *kinds);
/* The BTF id by which a trampoline can hook a function, or 0. */
uint32_t link_trampoline_id(struct types *types, const struct function *function);

/*
 * Before loading: makes a program in a section that libbpf does not know into one of a tracing
 * multi kind. Take `attach_type` from struct link_kinds.
 */
void link_prepare_multi(struct bpf_program *program, int attach_type);

/*
 * Hooks built-in functions by their BTF ids, in one link. One that is refused fails them all.
 * Returns the link's descriptor, or -1 with errno set.
 */
int link_create_multi(const struct bpf_program *program, const uint32_t *ids,
		      const uint64_t *cookies, uint32_t count);

/* These too return a descriptor, or -1 with errno set. Closing it removes the hook. */

/* A raw tracepoint by name; or with NULL, the target that the program was loaded for. */
int link_create_raw(const struct bpf_program *program, const char *tracepoint);
int link_create_event(const struct bpf_program *program, unsigned int id);
/* By name, or if that is NULL by address. */
int link_create_kprobe(const struct bpf_program *program, const char *name, uint64_t address,
		       bool on_return, uint64_t cookie);
/* Both ends of many functions, by `names` or if that is NULL by `addresses`. `cookies` may be NULL. */
int link_create_session(const struct bpf_program *program, const char **names,
			const uint64_t *addresses, const uint64_t *cookies, uint32_t count);
/* `pid` is -1 for all processes. */
int link_create_uprobe(const struct bpf_program *program, const char *path, uint64_t offset,
		       pid_t pid, bool on_return, uint64_t cookie);

/* How often the kernel skipped a loaded program because it was running already. */
uint64_t link_program_misses(const struct bpf_program *program);
