/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The addresses of the kernel's code, from kallsyms. */
#pragma once

#include "model/error.h"

struct symbol {
	uint64_t address;
	const char *name;
	const char *module; /* NULL if built in */
};

struct symbols {
	GArray *all; /* struct symbol, by address */
	GStringChunk *strings;
	bool hidden; /* the addresses are withheld from this process, and read as 0 */
};

typedef struct symbols symbols_t;
struct symbols *symbols_load(GError **error);
/* Or make a table: add to it, which copies the strings, and sort it before its first use. */
struct symbols *symbols_new(void);
void symbols_add(struct symbols *symbols, struct symbol symbol);
struct symbols *symbols_sort(struct symbols *symbols);
struct symbols *symbols_ref(struct symbols *symbols);
void symbols_unref(struct symbols *symbols);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(symbols_t, symbols_unref)

/* Fails, with the remedy, if the addresses are hidden. */
bool symbols_need_addresses(const struct symbols *symbols, GError **error);
/* The function that holds an address, or NULL. */
const struct symbol *symbols_find(const struct symbols *symbols, uint64_t address);
uint64_t symbols_size(const struct symbols *symbols, const struct symbol *symbol);
/* "name [module]", or the address in hexadecimal. */
char *symbols_label(const struct symbols *symbols, uint64_t address);
/* "name+0x6e/0xe0 [module]" */
char *symbols_place(const struct symbols *symbols, uint64_t address);
