/* SPDX-License-Identifier: GPL-2.0-or-later */
/* BPF links that libbpf 1.1 cannot make, and what the kernel says of a program. */
#pragma once

#include <bpf/libbpf.h>

#include "kernel/types.h"

/* Whether the kernel knows the tracing multi kinds. It may still be built without them. */
bool link_has_multi(struct types *types);

/*
 * Before loading: makes a program in a section that libbpf does not know into one of a tracing
 * multi kind. Take `attach_type` from types_enumerator().
 */
void link_prepare_multi(struct bpf_program *program, int attach_type);

/*
 * Hooks built-in functions by their BTF ids, in one link. One that is refused fails them all.
 * Returns the link's descriptor, or -1 with errno set.
 */
int link_create_multi(const struct bpf_program *program, const uint32_t *ids,
		      const uint64_t *cookies, uint32_t count);

/* How often the kernel skipped a loaded program because it was running already. */
uint64_t link_program_misses(const struct bpf_program *program);
