/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collect/lookup.h"

/* Further behind the last symbol of a module lies code that has come since, such as BPF programs. */
#define LONGEST_LAST_FUNCTION 4096

struct lookup {
	struct kernel *kernel;
	struct symbols *symbols;
	struct types *types; /* NULL unless values are shown, and without BTF */
	GHashTable *prototypes, *places[2];
};

static void free_prototype(void *prototype)
{
	if (prototype)
		prototype_free(prototype);
}

struct lookup *lookup_new(struct kernel *kernel, const struct spec *spec,
			  const struct functions *traced, GError **error)
{
	bool values = spec->args || spec_needs_results(spec);
	bool only_names = traced && !values && !spec->retaddr && spec->tracer == TRACER_GRAPH;
	g_autoptr(symbols_t) symbols = only_names ? functions_symbols(traced) : NULL;
	struct lookup *lookup;

	if (!symbols)
		symbols = kernel_symbols(kernel, error);
	if (!symbols || !symbols_need_addresses(symbols, error))
		return NULL;
	lookup = g_new0(struct lookup, 1);
	lookup->kernel = kernel;
	lookup->symbols = g_steal_pointer(&symbols);
	/* Reading BTF at the first record would hold up the reader. */
	if (values)
		lookup->types = kernel_types(kernel, NULL);
	lookup->prototypes = g_hash_table_new_full(NULL, NULL, NULL, free_prototype);
	for (size_t i = 0; i < G_N_ELEMENTS(lookup->places); i++)
		lookup->places[i] = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	return lookup;
}

void lookup_free(struct lookup *lookup)
{
	symbols_unref(lookup->symbols);
	g_clear_pointer(&lookup->types, types_unref);
	g_hash_table_unref(lookup->prototypes);
	for (size_t i = 0; i < G_N_ELEMENTS(lookup->places); i++)
		g_hash_table_unref(lookup->places[i]);
	g_free(lookup);
}

uint64_t lookup_some_code(const struct lookup *lookup)
{
	const GArray *all = lookup->symbols->all;

	return g_array_index(all, struct symbol, all->len / 2).address;
}

const struct symbol *lookup_symbol(struct lookup *lookup, uint64_t address)
{
	const struct symbol *symbol = symbols_find(lookup->symbols, address), *next = symbol;
	const GArray *all = lookup->symbols->all;
	const struct symbol *end = &g_array_index(all, struct symbol, all->len);

	if (!symbol || address - symbol->address < LONGEST_LAST_FUNCTION)
		return symbol;
	while (next < end && next->address == symbol->address)
		next++;
	return next < end && g_strcmp0(next->module, symbol->module) == 0 ? symbol : NULL;
}

/* A hook lies at the very start of its function. Any other is in a module that was loaded since. */
static char *label_function(void *data, uint64_t address)
{
	struct lookup *lookup = data;
	const struct symbol *symbol = lookup_symbol(lookup, address);

	if (!symbol || address - symbol->address > 16) {
		struct symbols *symbols = kernel_symbols(lookup->kernel, NULL);

		if (symbols) {
			symbols_unref(lookup->symbols);
			lookup->symbols = symbols;
		}
	}
	return symbols_label(lookup->symbols, address);
}

struct labeller lookup_labeller(struct lookup *lookup)
{
	return (struct labeller){ label_function, lookup };
}

const struct prototype *lookup_prototype(struct lookup *lookup, uint64_t function)
{
	void *key = GSIZE_TO_POINTER(function), *prototype = NULL;
	const struct symbol *symbol;

	if (g_hash_table_lookup_extended(lookup->prototypes, key, NULL, &prototype))
		return prototype;
	symbol = lookup_symbol(lookup, function);
	if (symbol && lookup->types)
		prototype = types_prototype(lookup->types, symbol->name, symbol->module);
	g_hash_table_insert(lookup->prototypes, key, prototype);
	return prototype;
}

const char *lookup_place(struct lookup *lookup, uint64_t address, bool offset)
{
	char *place = g_hash_table_lookup(lookup->places[offset], GSIZE_TO_POINTER(address));

	if (!place) {
		place = (offset ? symbols_place : symbols_label)(lookup->symbols, address);
		g_hash_table_insert(lookup->places[offset], GSIZE_TO_POINTER(address), place);
	}
	return place;
}
