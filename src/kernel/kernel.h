/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What is known of the running kernel, read when first needed and again after modules have come or
 * gone. Any thread may ask. Each getter returns a new reference to an immutable value.
 */
#pragma once

#include "kernel/functions.h"
#include "kernel/symbols.h"
#include "kernel/types.h"

typedef struct kernel kernel_t;
struct kernel *kernel_new(void);
void kernel_free(struct kernel *kernel);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kernel_t, kernel_free)

/*
 * The folder of tracefs; libtracefs uses the same one after this call. Where none is mounted it is
 * a private mount, /proc/self/fd/N, that ends with the process.
 */
const char *kernel_tracefs(struct kernel *kernel, GError **error);

struct functions *kernel_functions(struct kernel *kernel, GError **error);
struct symbols *kernel_symbols(struct kernel *kernel, GError **error);
struct types *kernel_types(struct kernel *kernel, GError **error);

/* What a kind of hook costs here, in nanoseconds; see struct health. */
struct hook_cost {
	uint64_t added, floor;
};

/* A place to keep a measurement for as long as the process lives. It starts as zeros. */
struct hook_cost *kernel_cost(struct kernel *kernel, const char *hook);

/* Lets go of the large tables; those who hold a reference keep theirs. */
void kernel_trim(struct kernel *kernel);

/* Fails with "cannot <action>: ...", naming the missing right or lockdown behind errno `code`. */
bool kernel_refusal(GError **error, int code, const char *action);
bool kernel_is_locked_down(void);
/*
 * Whether a task can be preempted inside the kernel. While one is preempted inside a trampoline's
 * or a raw tracepoint's program, all other tasks of that CPU skip the program.
 */
bool kernel_preempts(void);
