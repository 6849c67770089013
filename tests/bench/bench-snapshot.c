/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * bench-snapshot TRACE SCRATCH: how long it takes to save and to open a result with much in it.
 * bench-snapshot FILE: saves one that is close to the largest that a file may hold.
 */
#include <stdio.h>
#include <stdlib.h>

#include "collect/files.h"
#include "export/export.h"
#include "tests/unit/samples.h"

#define ROUNDS 9

static int by_value(const void *a, const void *b)
{
	return (*(const int64_t *)a > *(const int64_t *)b) -
	       (*(const int64_t *)a < *(const int64_t *)b);
}

static double median_ms(int64_t *us)
{
	qsort(us, ROUNDS, sizeof(*us), by_value);
	return (double)us[ROUNDS / 2] / 1000; /* NOLINT(bugprone-integer-division) */
}

static void measure(const char *title, const struct snapshot *snapshot, const char *path)
{
	g_autoptr(spec_t) spec = spec_new();
	g_autoptr(GMappedFile) file = NULL;
	int64_t saves[ROUNDS], opens[ROUNDS];

	for (int round = 0; round < ROUNDS; round++) {
		int64_t start = g_get_monotonic_time();
		g_autoptr(snapshot_t) opened = NULL;

		g_assert_true(export_save(snapshot, path, "snapshot", true, NULL));
		saves[round] = g_get_monotonic_time() - start;
		opened = files_read(spec, path, NULL, NULL, NULL);
		opens[round] = g_get_monotonic_time() - start - saves[round];
		g_assert_nonnull(opened);
	}
	file = g_mapped_file_new(path, FALSE, NULL);
	printf("%-48s %6zu KB  save %6.1f ms  open %6.1f ms\n", title,
	       g_mapped_file_get_length(file) >> 10, median_ms(saves), median_ms(opens));
}

static bool measure_all(const char *path, const char *scratch)
{
	g_autoptr(spec_t) spec = spec_new();
	g_autoptr(snapshot_t) trace = files_read(spec, path, NULL, NULL, NULL);
	g_autoptr(snapshot_t) watches = random_snapshot(
		1, &(struct sample_size){ 10, HISTORY_LENGTH, .parts = 10, .calls = 32 }, false);
	g_autoptr(snapshot_t) large = random_snapshot(
		1, &(struct sample_size){ .functions = 3000, .nodes = 50000, .lines = 16384 },
		false);

	if (!trace)
		return false;
	measure("10 watches with history, parts and calls", watches, scratch);
	measure("the recorded profile with its trace", trace, scratch);
	measure("a profile of 50,000 paths with its trace", large, scratch);
	return true;
}

static bool save_largest(const char *path)
{
	g_autoptr(snapshot_t) snapshot = random_snapshot(
		1,
		&(struct sample_size){ 110, HISTORY_LENGTH, .parts = 1000, .calls = 100,
				       .functions = 50000, .nodes = 500000, .lines = 16384 },
		false);

	return export_save(snapshot, path, "snapshot", true, NULL);
}

int main(int argc, char **argv)
{
	if ((argc == 2 && save_largest(argv[1])) || (argc == 3 && measure_all(argv[1], argv[2])))
		return 0;
	fprintf(stderr, "usage: %s [TRACE] FILE\n", argv[0]);
	return 2;
}
