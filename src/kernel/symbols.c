/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "kernel/symbols.h"

#include <inttypes.h>
#include <string.h>

#include "model/pattern.h"

/* An address further than this past the last symbol belongs to generated code. */
#define LARGEST_FUNCTION (1 << 18)

static int by_address(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return (a->address > b->address) - (a->address < b->address);
}

struct symbols *symbols_new(void)
{
	struct symbols *symbols = g_atomic_rc_box_new0(struct symbols);

	symbols->all = g_array_new(false, false, sizeof(struct symbol));
	symbols->strings = g_string_chunk_new(1 << 16);
	symbols->hidden = true;
	return symbols;
}

void symbols_add(struct symbols *symbols, struct symbol symbol)
{
	symbol.name = g_string_chunk_insert(symbols->strings, symbol.name);
	if (symbol.module)
		symbol.module = g_string_chunk_insert_const(symbols->strings, symbol.module);
	symbols->hidden &= !symbol.address;
	g_array_append_val(symbols->all, symbol);
}

struct symbols *symbols_sort(struct symbols *symbols)
{
	g_array_sort(symbols->all, by_address);
	return symbols;
}

/* A line is "ADDRESS TYPE NAME", and for a module a tab and "[MODULE]". */
static void add_line(struct symbols *symbols, char *line)
{
	char *type = strchr(line, ' '), *name, *module;

	if (!type || !type[1] || !strchr("tTwW", type[1]))
		return;
	name = type + 3;
	if (g_str_has_prefix(name, "__pfx_") || g_str_has_prefix(name, "__cfi_") || *name == '$')
		return;
	module = strchr(name, '\t');
	if (module) {
		*module = '\0';
		module = g_strdelimit(module + 2, "]", '\0');
	}
	symbols_add(symbols, (struct symbol){ strtoull(line, NULL, 16), name, module });
}

struct symbols *symbols_load(GError **error)
{
	g_autofree char *text = NULL;
	struct symbols *symbols;

	if (!g_file_get_contents("/proc/kallsyms", &text, NULL, error))
		return NULL;
	symbols = symbols_new();
	for (char *rest = text; rest && *rest;)
		add_line(symbols, strsep(&rest, "\n"));
	return symbols_sort(symbols);
}

struct symbols *symbols_ref(struct symbols *symbols)
{
	return g_atomic_rc_box_acquire(symbols);
}

static void symbols_clear(void *data)
{
	struct symbols *symbols = data;

	g_array_unref(symbols->all);
	g_string_chunk_free(symbols->strings);
}

void symbols_unref(struct symbols *symbols)
{
	if (symbols)
		g_atomic_rc_box_release_full(symbols, symbols_clear);
}

bool symbols_need_addresses(const struct symbols *symbols, GError **error)
{
	return !symbols->hidden ||
	       fail(error, ERROR_UNSUPPORTED,
		    _("the kernel hides its addresses; this needs CAP_SYSLOG, and kernel.kptr_restrict below 2"));
}

/* The number of symbols at or below an address. */
static unsigned int rank_of(const struct symbols *symbols, uint64_t address)
{
	unsigned int low = 0, high = symbols->all->len;

	while (low < high) {
		unsigned int middle = low + (high - low) / 2;

		if (g_array_index(symbols->all, struct symbol, middle).address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct symbol *symbols_find(const struct symbols *symbols, uint64_t address)
{
	unsigned int rank = symbols->hidden ? 0 : rank_of(symbols, address);
	const struct symbol *symbol;

	if (!rank)
		return NULL;
	/* Of several names for one address, the kernel itself prints the first. */
	symbol = &g_array_index(symbols->all, struct symbol, rank - 1);
	while (--rank && symbol[-1].address == symbol->address)
		symbol--;
	return address - symbol->address < LARGEST_FUNCTION ? symbol : NULL;
}

uint64_t symbols_size(const struct symbols *symbols, const struct symbol *symbol)
{
	unsigned int next = rank_of(symbols, symbol->address);

	if (next == symbols->all->len)
		return LARGEST_FUNCTION;
	return MIN(g_array_index(symbols->all, struct symbol, next).address - symbol->address,
		   LARGEST_FUNCTION);
}

char *symbols_label(const struct symbols *symbols, uint64_t address)
{
	const struct symbol *symbol = symbols_find(symbols, address);

	return symbol ? function_label(symbol->name, symbol->module) :
			g_strdup_printf("0x%" PRIx64, address);
}

char *symbols_place(const struct symbols *symbols, uint64_t address)
{
	const struct symbol *symbol = symbols_find(symbols, address);
	g_autofree char *place = NULL;

	if (!symbol)
		return symbols_label(symbols, address);
	place = g_strdup_printf("%s+0x%" PRIx64 "/0x%" PRIx64, symbol->name,
				address - symbol->address, symbols_size(symbols, symbol));
	return function_label(place, symbol->module);
}
