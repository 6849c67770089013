/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "model/diff.h"

struct comparison {
	GArray *changes;
	GHashTable *places; /* a name to its index in `changes`, plus one */
};

static struct comparison comparison_begin(void)
{
	return (struct comparison){ g_array_new(FALSE, TRUE, sizeof(struct change)),
				    g_hash_table_new(g_str_hash, g_str_equal) };
}

static struct change *comparison_row(struct comparison *comparison, const char *name)
{
	unsigned int place = GPOINTER_TO_UINT(g_hash_table_lookup(comparison->places, name));

	if (!place) {
		struct change change = { .name = name };

		g_array_append_val(comparison->changes, change);
		place = comparison->changes->len;
		g_hash_table_insert(comparison->places, (char *)name, GUINT_TO_POINTER(place));
	}
	return &g_array_index(comparison->changes, struct change, place - 1);
}

static uint64_t magnitude(int64_t value)
{
	return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

static int change_compare(const void *left, const void *right)
{
	const struct change *a = left, *b = right;

	if (magnitude(a->total) != magnitude(b->total))
		return magnitude(a->total) > magnitude(b->total) ? -1 : 1;
	return strcmp(a->name, b->name);
}

static GArray *comparison_end(struct comparison *comparison)
{
	for (unsigned int i = 0; i < comparison->changes->len; i++) {
		struct change *change = &g_array_index(comparison->changes, struct change, i);

		change->total = (int64_t)(change->new.total - change->old.total);
		if (change->old.count && change->new.count)
			change->mean = (int64_t)(change->new.mean - change->old.mean);
	}
	g_hash_table_unref(comparison->places);
	g_array_sort(comparison->changes, change_compare);
	return comparison->changes;
}

static void add_watches(struct comparison *comparison, const struct snapshot *snapshot, bool is_new)
{
	for (unsigned int i = 0; i < snapshot->watches->len; i++) {
		const struct watch *watch = snapshot->watches->pdata[i];
		struct change *change = comparison_row(comparison, watch->name);

		*(is_new ? &change->new_watch : &change->old_watch) = watch;
		*(is_new ? &change->new : &change->old) =
			(struct amount){ watch->total.count, watch->total.sum,
					 histogram_mean(&watch->total) };
	}
}

static void add_functions(struct comparison *comparison, const struct graph *graph, bool is_new)
{
	for (unsigned int i = 0; graph && i < graph->functions->len; i++) {
		const struct graph_function *function =
			&g_array_index(graph->functions, struct graph_function, i);
		const struct tally *tally = &function->tally;
		struct change *change;

		if (!tally->count)
			continue;
		change = comparison_row(comparison, function->name);
		*(is_new ? &change->new : &change->old) =
			(struct amount){ tally->count, tally->total, tally->sum / tally->count };
	}
}

GArray *diff_watches(const struct snapshot *old, const struct snapshot *new)
{
	struct comparison comparison = comparison_begin();

	add_watches(&comparison, old, false);
	add_watches(&comparison, new, true);
	return comparison_end(&comparison);
}

GArray *diff_functions(const struct snapshot *old, const struct snapshot *new)
{
	struct comparison comparison = comparison_begin();

	add_functions(&comparison, old->graph, false);
	add_functions(&comparison, new->graph, true);
	return comparison_end(&comparison);
}

/* Totals that restart begin later in the run. The two clocks are read a moment apart. */
static bool same_beginning(const struct snapshot *mark, uint64_t counted_then,
			   const struct snapshot *now, uint64_t counted_now)
{
	return mark->started == now->started && mark->elapsed <= now->elapsed &&
	       counted_then <= counted_now &&
	       counted_now - counted_then + counted_then / 2 >= now->elapsed - mark->elapsed;
}

static bool histogram_holds(const struct histogram *whole, const struct histogram *part)
{
	for (uint32_t i = 0; i < part->length; i++) {
		uint32_t place = part->first + i - whole->first;

		if (part->buckets[i] > (place < whole->length ? whole->buckets[place] : 0))
			return false;
	}
	return whole->sum >= part->sum;
}

static struct watch *watch_since(const struct snapshot *mark, const struct snapshot *now,
				 const struct watch *earlier, const struct watch *watch)
{
	struct watch *since = watch_new(watch->name);

	since->is_pair = watch->is_pair;
	since->elapsed = watch->elapsed;
	histogram_merge(&since->total, &watch->total);
	if (earlier && same_beginning(mark, earlier->elapsed, now, watch->elapsed) &&
	    histogram_holds(&watch->total, &earlier->total)) {
		histogram_subtract(&since->total, &earlier->total);
		since->elapsed -= earlier->elapsed;
	}
	return since;
}

static struct graph *graph_since(const struct snapshot *mark, const struct snapshot *now)
{
	g_autoptr(GArray) changes = diff_functions(mark, now);
	g_autoptr(GHashTable) earlier = g_hash_table_new(g_str_hash, g_str_equal);
	struct graph *since = graph_new();
	bool continues =
		mark->graph && same_beginning(mark, mark->graph->elapsed, now, now->graph->elapsed);

	for (unsigned int i = 0; i < changes->len; i++) {
		const struct change *change = &g_array_index(changes, struct change, i);

		continues &= change->new.count >= change->old.count && change->total >= 0;
	}
	since->elapsed = now->graph->elapsed - (continues ? mark->graph->elapsed : 0);
	for (unsigned int i = 0; continues && i < mark->graph->functions->len; i++) {
		struct graph_function *function =
			&g_array_index(mark->graph->functions, struct graph_function, i);

		g_hash_table_insert(earlier, function->name, &function->tally);
	}
	for (unsigned int i = 0; i < now->graph->functions->len; i++) {
		struct graph_function row =
			g_array_index(now->graph->functions, struct graph_function, i);
		const struct tally *before = g_hash_table_lookup(earlier, row.name);

		row.name = g_strdup(row.name);
		row.tally = (struct tally){ row.tally.count, row.tally.sum, row.tally.total };
		if (before) {
			row.tally.count -= before->count;
			row.tally.sum -= before->sum;
			row.tally.total -= before->total;
		}
		g_array_append_val(since->functions, row);
	}
	return since;
}

struct snapshot *diff_since(const struct snapshot *mark, const struct snapshot *now)
{
	struct snapshot *since = snapshot_new(now->spec);
	g_autoptr(GHashTable) marked = g_hash_table_new(g_str_hash, g_str_equal);

	for (unsigned int i = 0; i < mark->watches->len; i++) {
		struct watch *watch = mark->watches->pdata[i];

		g_hash_table_insert(marked, watch->name, watch);
	}
	for (unsigned int i = 0; i < now->watches->len; i++) {
		const struct watch *watch = now->watches->pdata[i];

		g_ptr_array_add(
			since->watches,
			watch_since(mark, now, g_hash_table_lookup(marked, watch->name), watch));
	}
	if (now->graph)
		since->graph = graph_since(mark, now);
	return since;
}

struct figure diff_time(int64_t ns)
{
	struct figure figure = { "0" };

	if (ns)
		g_snprintf(figure.text, sizeof(figure.text), "%c%s", ns < 0 ? '-' : '+',
			   text_time(magnitude(ns)).text);
	return figure;
}

struct figure diff_percent(uint64_t old, uint64_t new)
{
	struct figure figure = { "0%" };

	if (old == new)
		return figure;
	if (!old || !new) {
		g_strlcpy(figure.text, old ? "gone" : "new", sizeof(figure.text));
		return figure;
	}
	if (new / old > 10) {
		g_snprintf(figure.text, sizeof(figure.text), "x%s", text_count(new / old).text);
		return figure;
	}
	figure.text[0] = new < old ? '-' : '+';
	g_ascii_formatd(figure.text + 1, sizeof(figure.text) - 2, "%.1f",
			100.0 * (double)(MAX(old, new) - MIN(old, new)) / (double)old);
	g_strlcat(figure.text, "%", sizeof(figure.text));
	return figure;
}
