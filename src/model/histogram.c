/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "model/histogram.h"

#include <math.h>
#include <string.h>

uint64_t bucket_low(uint32_t bucket)
{
	uint32_t shift =
		bucket < 2 * BUCKET_STEPS ? 0 : MIN(bucket, BUCKET_COUNT) / BUCKET_STEPS - 1;

	return (uint64_t)(bucket - shift * BUCKET_STEPS) << shift;
}

/* The largest sample that a bucket can hold. */
static uint64_t bucket_top(uint32_t bucket)
{
	return bucket == BUCKET_COUNT - 1 ? UINT64_MAX : bucket_low(bucket + 1) - 1;
}

uint32_t layout_linear_rows(const struct layout *layout)
{
	return linear_row_of(layout->max, layout->range, layout->min, layout->max) + 1;
}

static bool counts_exactly(const struct histogram *histogram, const struct layout *layout)
{
	return histogram->exact && histogram->linear.range == layout->range &&
	       histogram->linear.min == layout->min && histogram->linear.max == layout->max;
}

void histogram_count_exactly(struct histogram *histogram, const struct layout *layout)
{
	if (!layout->range)
		return;
	g_free(histogram->exact);
	histogram->linear = *layout;
	histogram->exact = g_new0(uint64_t, layout_linear_rows(layout));
}

/* Widens the stored span to hold the buckets from `first` up to, but without, `end`. */
static void cover(struct histogram *histogram, uint32_t first, uint32_t end)
{
	uint64_t *buckets;

	if (histogram->length) {
		first = MIN(first, histogram->first);
		end = MAX(end, histogram->first + histogram->length);
	}
	if (end - first == histogram->length)
		return;
	buckets = g_new0(uint64_t, end - first);
	if (histogram->length)
		memcpy(buckets + (histogram->first - first), histogram->buckets,
		       histogram->length * sizeof(*buckets));
	g_free(histogram->buckets);
	histogram->buckets = buckets;
	histogram->first = first;
	histogram->length = end - first;
}

void histogram_add_buckets(struct histogram *histogram, uint32_t first, const uint64_t *counts,
			   uint32_t length)
{
	if (!length)
		return;
	cover(histogram, first, first + length);
	for (uint32_t i = 0; i < length; i++) {
		uint64_t count = counts[i]; /* read once: the kernel may be writing it */

		histogram->buckets[first - histogram->first + i] += count;
		histogram->count += count;
	}
}

void histogram_add_bucket(struct histogram *histogram, uint32_t bucket, uint64_t count)
{
	histogram_add_buckets(histogram, bucket, &count, count ? 1 : 0);
}

void histogram_add(struct histogram *histogram, uint64_t ns)
{
	const struct layout *linear = &histogram->linear;

	histogram->min = histogram->count ? MIN(histogram->min, ns) : ns;
	histogram->max = MAX(histogram->max, ns);
	histogram->sum += ns;
	histogram_add_bucket(histogram, bucket_of(ns), 1);
	if (histogram->exact)
		histogram->exact[linear_row_of(ns, linear->range, linear->min, linear->max)]++;
}

/* Adds the exact rows of `from`, `factor` times; or gives up counting exactly. */
static void merge_exact(struct histogram *into, const struct histogram *from, int64_t factor)
{
	if (!from->exact || !counts_exactly(into, &from->linear)) {
		g_clear_pointer(&into->exact, g_free);
		return;
	}
	for (uint32_t i = 0; i < layout_linear_rows(&from->linear); i++)
		into->exact[i] += factor * from->exact[i];
}

void histogram_merge(struct histogram *into, const struct histogram *from)
{
	if (!into->count && from->exact)
		histogram_count_exactly(into, &from->linear);
	if (!from->count)
		return;
	merge_exact(into, from, 1);
	into->min = into->count ? MIN(into->min, from->min) : from->min;
	into->max = MAX(into->max, from->max);
	into->sum += from->sum;
	histogram_add_buckets(into, from->first, from->buckets, from->length);
}

void histogram_subtract(struct histogram *histogram, const struct histogram *earlier)
{
	if (!earlier->count)
		return;
	merge_exact(histogram, earlier, -1);
	cover(histogram, earlier->first, earlier->first + earlier->length);
	for (uint32_t i = 0; i < earlier->length; i++) {
		uint64_t *bucket = &histogram->buckets[earlier->first - histogram->first + i];
		uint64_t taken = MIN(*bucket, earlier->buckets[i]);

		*bucket -= taken;
		histogram->count -= taken;
	}
	histogram->sum -= MIN(histogram->sum, earlier->sum);
	histogram_bound(histogram);
}

void histogram_bound(struct histogram *histogram)
{
	uint32_t low = 0, high = histogram->length - 1;

	if (!histogram->count) {
		histogram->sum = histogram->min = histogram->max = 0;
		return;
	}
	while (!histogram->buckets[low])
		low++;
	while (!histogram->buckets[high])
		high--;
	low += histogram->first;
	high += histogram->first;
	histogram->min = CLAMP(histogram->min, bucket_low(low), bucket_top(low));
	histogram->max = CLAMP(histogram->max, bucket_low(high), bucket_top(high));
	histogram->max = MAX(histogram->max, histogram->min);
}

void histogram_clear(struct histogram *histogram)
{
	g_free(histogram->buckets);
	g_free(histogram->exact);
	*histogram = (struct histogram){ 0 };
}

uint64_t histogram_mean(const struct histogram *histogram)
{
	return histogram->count ? (histogram->sum + histogram->count / 2) / histogram->count : 0;
}

uint64_t histogram_percentile(const struct histogram *histogram, double percent)
{
	/* The nearest rank; the margin keeps 99.9% of 1000 from rounding up to the 1000th. */
	uint64_t rank = MAX(1, ceil((double)histogram->count * percent / 100 - 1e-6)), seen = 0;

	for (uint32_t i = 0; i < histogram->length && rank < histogram->count; i++) {
		uint64_t low = bucket_low(histogram->first + i), middle;

		seen += histogram->buckets[i];
		if (seen < rank)
			continue;
		middle = low + (bucket_top(histogram->first + i) - low) / 2;
		return CLAMP(middle, histogram->min, histogram->max);
	}
	return histogram->max;
}

static uint64_t nearest_edge(uint64_t ns)
{
	uint32_t bucket = bucket_of(ns);

	if (bucket < BUCKET_COUNT - 1 && ns - bucket_low(bucket) > bucket_top(bucket) - ns)
		bucket++;
	return bucket_low(bucket);
}

/* Splits the last row at `edge`, unless that would leave nothing below it. */
static void split(GArray *bars, uint64_t edge, bool snap)
{
	struct bar *last = &g_array_index(bars, struct bar, bars->len - 1);
	struct bar next = { snap ? nearest_edge(edge) : edge, UINT64_MAX, 0 };

	if (next.low <= last->low)
		return;
	last->high = next.low;
	g_array_append_val(bars, next);
}

GArray *histogram_bars(const struct histogram *histogram, const struct layout *layout)
{
	GArray *bars = g_array_new(false, false, sizeof(struct bar));
	uint64_t max = layout->max ? layout->max : BUCKET_CLAMP, edge = layout->min;
	bool exact = counts_exactly(histogram, layout);
	struct bar first = { 0, UINT64_MAX, 0 }, *bar;

	g_array_append_val(bars, first);
	split(bars, edge, !exact);
	if (!layout->range)
		edge = MAX(layout->unit, 1);
	for (; edge < max; edge += layout->range ? layout->range : edge)
		split(bars, edge, !exact);
	if (layout->max)
		split(bars, max, !exact);

	bar = (struct bar *)bars->data;
	for (uint32_t i = 0; exact && i < bars->len; i++)
		bar[i].count = histogram->exact[i + !layout->min];
	for (uint32_t i = 0; !exact && i < histogram->length; i++) {
		while (bar->high <= bucket_low(histogram->first + i))
			bar++;
		bar->count += histogram->buckets[i];
	}
	return bars;
}
