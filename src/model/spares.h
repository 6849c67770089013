/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Large arrays that reports have finished with. Using one again spares the page faults of a new one,
 * which are slow in a traced kernel. The queue is reference-counted, and any thread may use it.
 */
#pragma once

#include <glib.h>

static inline GAsyncQueue *spares_new(void)
{
	return g_async_queue_new_full((GDestroyNotify)g_array_unref);
}

/* Exchanges `*array`, which is empty, for a spare one if there is any. Returns a new reference. */
static inline GAsyncQueue *spares_lend(GAsyncQueue *spares, GArray **array)
{
	GArray *spare = g_async_queue_try_pop(spares);

	if (spare) {
		g_array_unref(*array);
		*array = g_array_set_size(spare, 0);
	}
	return g_async_queue_ref(spares);
}

/* Takes the array, and the reference from spares_lend(); `spares` is NULL if there was no loan. */
static inline void spares_give_back(GAsyncQueue *spares, GArray *array)
{
	if (!spares) {
		g_array_unref(array);
		return;
	}
	g_async_queue_push(spares, array);
	g_async_queue_unref(spares);
}
