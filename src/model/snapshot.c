/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "model/snapshot.h"

#include <string.h>

struct snapshot *snapshot_new(const struct spec *spec)
{
	struct snapshot *snapshot = g_atomic_rc_box_new0(struct snapshot);

	snapshot->spec = spec_copy(spec);
	snapshot->kernel = g_strdup("");
	snapshot->host = g_strdup("");
	snapshot->progress = 1;
	snapshot->watches = g_ptr_array_new_with_free_func((GDestroyNotify)watch_free);
	return snapshot;
}

struct snapshot *snapshot_ref(struct snapshot *snapshot)
{
	return g_atomic_rc_box_acquire(snapshot);
}

static void snapshot_clear(void *data)
{
	struct snapshot *snapshot = data;

	spec_free(snapshot->spec);
	g_free(snapshot->kernel);
	g_free(snapshot->host);
	g_ptr_array_unref(snapshot->watches);
	g_clear_pointer(&snapshot->graph, graph_unref);
}

void snapshot_unref(struct snapshot *snapshot)
{
	if (snapshot)
		g_atomic_rc_box_release_full(snapshot, snapshot_clear);
}

struct watch *snapshot_watch(const struct snapshot *snapshot, const char *name)
{
	for (unsigned int i = 0; i < snapshot->watches->len; i++) {
		struct watch *watch = snapshot->watches->pdata[i];

		if (strcmp(watch->name, name) == 0)
			return watch;
	}
	return NULL;
}

struct watch *snapshot_own_watch(struct snapshot *snapshot, struct watch *watch)
{
	unsigned int index;

	if (!g_ptr_array_find(snapshot->watches, watch, &index))
		g_assert_not_reached();
	snapshot->watches->pdata[index] = watch_copy(watch);
	watch_free(watch);
	return snapshot->watches->pdata[index];
}
