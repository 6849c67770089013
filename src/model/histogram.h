/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A distribution of durations in nanoseconds, and its regrouping into the rows that people read.
 * A zeroed histogram is empty. Its buckets always sum to its count.
 */
#pragma once

#include "bpf/bucket.h"
#include "model/error.h"

#define LAYOUT_MAX_ROWS 2048

/* How to group. Samples below `min` share the first row, and those from `max` up the last. */
struct layout {
	uint64_t range; /* the width of a row; 0 means that each row doubles */
	uint64_t min, max; /* with doubling rows, `max` may be 0 for no limit */
	uint64_t unit; /* doubling rows have their edges at unit x 2^n */
};

struct histogram {
	uint64_t count, sum, min, max;
	uint32_t first, length; /* buckets[i] is bucket first + i of bpf/bucket.h */
	uint64_t *buckets;
	struct layout linear; /* a layout that is also counted exactly, if `exact` is set */
	uint64_t *exact; /* layout_linear_rows() counts */
};

/* One row: low <= sample < high. The last row's `high` is UINT64_MAX. */
struct bar {
	uint64_t low, high, count;
};

uint64_t bucket_low(uint32_t bucket);
uint32_t layout_linear_rows(const struct layout *layout);

/* On an empty histogram: count `layout` exactly too. Does nothing for doubling rows. */
void histogram_count_exactly(struct histogram *histogram, const struct layout *layout);
void histogram_add(struct histogram *histogram, uint64_t ns);
/* For samples counted elsewhere. The caller sets sum, min and max. */
void histogram_add_bucket(struct histogram *histogram, uint32_t bucket, uint64_t count);
void histogram_add_buckets(struct histogram *histogram, uint32_t first, const uint64_t *counts,
			   uint32_t length);
/* Exact rows survive if one side is empty or both have the same layout. */
void histogram_merge(struct histogram *into, const struct histogram *from);
/* Takes away an earlier state of the same histogram. Min and max narrow to what remains. */
void histogram_subtract(struct histogram *histogram, const struct histogram *earlier);
/* Brings min and max into the first and last buckets that have samples. */
void histogram_bound(struct histogram *histogram);
void histogram_clear(struct histogram *histogram);
#define auto_histogram __attribute__((cleanup(histogram_clear))) struct histogram

uint64_t histogram_mean(const struct histogram *histogram);
/* `percent` is from 0 to 100. The answer is within 1.6%, and 0 if there are no samples. */
uint64_t histogram_percentile(const struct histogram *histogram, double percent);

/* Returns struct bar, empty ones too. Unless counted exactly, edges snap to bucket edges. */
GArray *histogram_bars(const struct histogram *histogram, const struct layout *layout);
