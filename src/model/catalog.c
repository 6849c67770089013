/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "model/catalog.h"

struct catalog *catalog_new(void)
{
	struct catalog *catalog = g_atomic_rc_box_new0(struct catalog);

	catalog->entries = g_array_new(false, false, sizeof(struct entry));
	catalog->strings = g_string_chunk_new(1 << 16);
	return catalog;
}

struct catalog *catalog_ref(struct catalog *catalog)
{
	return g_atomic_rc_box_acquire(catalog);
}

static void catalog_clear(void *data)
{
	struct catalog *catalog = data;

	g_array_unref(catalog->entries);
	g_string_chunk_free(catalog->strings);
}

void catalog_unref(struct catalog *catalog)
{
	if (catalog)
		g_atomic_rc_box_release_full(catalog, catalog_clear);
}
