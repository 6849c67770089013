/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel functions that can be traced, and those that must not be. */
#pragma once

#include "kernel/symbols.h"

#ifdef __x86_64__
#define SYSCALL_PREFIX "__x64_sys_"
#else
#define SYSCALL_PREFIX "__arm64_sys_"
#endif

struct function {
	const char *name;
	const char *module; /* NULL if built in */
	uint64_t hook; /* the address by which ftrace names it; 0 where tracefs does not tell */
	uint32_t line; /* in available_filter_functions, from 1; 0 without tracefs */
	bool ambiguous; /* another function has the same name */
	struct function *relative; /* the next whose name is the same up to a dot */
};

struct functions {
	GArray *all; /* struct function */
	GHashTable *families; /* the first of each line of relatives */
	GStringChunk *strings;
};

typedef struct functions functions_t;
/* With a NULL `tracefs` the list comes from kallsyms, and holds some that cannot be traced. */
struct functions *functions_load(const char *tracefs, GError **error);
struct functions *functions_ref(struct functions *functions);
void functions_unref(struct functions *functions);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(functions_t, functions_unref)

/* Symbols that name the hooks and nothing else, at a small part of the cost of all; or NULL. */
struct symbols *functions_symbols(const struct functions *functions);

/* Pointers into `all`; see model/pattern.h. No match is an error, with near names. */
GPtrArray *functions_match(const struct functions *functions, const char *pattern, GError **error);

/* Why BPF must not hook a function, or NULL if it may. */
const char *function_denial(const char *name);

/* Calls `found` with the address of each function, namesakes included. */
void functions_find_addresses(const struct symbols *symbols, const GPtrArray *functions,
			      void (*found)(void *data, const struct function *function,
					    uint64_t address),
			      void *data);
