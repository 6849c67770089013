/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The names that can be watched. Reference-counted, and immutable once shared. */
#pragma once

#include "model/error.h"

enum entry_kind {
	ENTRY_FUNCTION,
	ENTRY_SYSCALL, /* `name` is the function that serves it */
	ENTRY_TRACEPOINT, /* "subsystem:event"; half of a pair */
	ENTRY_PRESET, /* a whole pair */
	ENTRY_USER, /* "path:symbol" */
};

struct entry {
	const char *name; /* as a spec takes it */
	const char *module; /* NULL if built in */
	const char *detail; /* a prototype, or what a preset measures; may be NULL */
	enum entry_kind kind;
};

struct catalog {
	GArray *entries; /* struct entry */
	GStringChunk *strings; /* holds all that the entries point to */
};

typedef struct catalog catalog_t;
struct catalog *catalog_new(void);
struct catalog *catalog_ref(struct catalog *catalog);
void catalog_unref(struct catalog *catalog);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(catalog_t, catalog_unref)
