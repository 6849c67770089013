/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The histogram against the samples themselves, and perf's text of it. */
#include "export/latency_text.h"

#define SEED 20270101

static uint64_t random_sample(GRand *random)
{
	uint64_t bits = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);

	return bits >> g_rand_int_range(random, 22, 64);
}

static int ascending(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}

static void test_buckets(void)
{
	for (uint32_t bucket = 1; bucket < BUCKET_COUNT; bucket++) {
		g_assert_cmpuint(bucket_of(bucket_low(bucket)), ==, bucket);
		g_assert_cmpuint(bucket_of(bucket_low(bucket) - 1), ==, bucket - 1);
	}
	g_assert_cmpuint(bucket_of(UINT64_MAX), ==, BUCKET_COUNT - 1);
	for (uint64_t edge = NS_PER_US; edge < BUCKET_CLAMP; edge *= 2)
		g_assert_cmpuint(bucket_low(bucket_of(edge)), ==, edge);
}

/* Each sample lies in the row whose edges hold it, and the rows leave no gap. */
static void check_rows(const struct histogram *histogram, const struct layout *layout,
		       const uint64_t *samples, size_t count)
{
	g_autoptr(GArray) bars = histogram_bars(histogram, layout);
	uint64_t edge = 0;

	for (unsigned int i = 0; i < bars->len; i++) {
		const struct bar *bar = &g_array_index(bars, struct bar, i);
		uint64_t inside = 0;

		for (size_t k = 0; k < count; k++)
			inside += bar->low <= samples[k] && samples[k] < bar->high;
		g_assert_cmpuint(bar->low, ==, edge);
		g_assert_cmpuint(bar->count, ==, inside);
		edge = bar->high;
	}
	g_assert_cmpuint(edge, ==, UINT64_MAX);
}

static void test_rows_and_percentiles(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(SEED);

	for (int round = 0; round < 200; round++) {
		struct layout linear = { random_sample(random) % NS_PER_S + 1, .unit = 1 };
		auto_histogram snapped = { 0 };
		auto_histogram exact = { 0 };
		uint64_t samples[200];

		linear.min = round % 2 ? random_sample(random) % NS_PER_S : 0;
		linear.max =
			linear.min + linear.range + random_sample(random) % (30 * linear.range);
		histogram_count_exactly(&exact, &linear);
		for (size_t i = 0; i < G_N_ELEMENTS(samples); i++) {
			samples[i] = random_sample(random) % BUCKET_CLAMP;
			histogram_add(&snapped, samples[i]);
			histogram_add(&exact, samples[i]);
		}
		check_rows(&snapped, &linear, samples, G_N_ELEMENTS(samples));
		check_rows(&exact, &linear, samples, G_N_ELEMENTS(samples));
		check_rows(&exact, &(struct layout){ .unit = NS_PER_US }, samples,
			   G_N_ELEMENTS(samples));
		qsort(samples, G_N_ELEMENTS(samples), sizeof(*samples), ascending);
		for (int percent = 1; percent <= 100; percent++)
			g_assert_cmpfloat_with_epsilon(
				(double)histogram_percentile(&snapped, percent),
				(double)samples[2 * percent - 1],
				samples[2 * percent - 1] * 0.016 + 0.5);
	}
}

static void test_subtract_undoes_merge(void)
{
	auto_histogram early = { 0 };
	auto_histogram all = { 0 };

	histogram_add(&early, 5);
	histogram_add(&early, 9 * NS_PER_S);
	histogram_add(&all, 100);
	histogram_add(&all, 120);
	histogram_merge(&all, &early);
	g_assert_cmpuint(all.max, ==, 9 * NS_PER_S);
	histogram_subtract(&all, &early);
	g_assert_cmpuint(all.count, ==, 2);
	g_assert_cmpuint(all.sum, ==, 220);
	g_assert_cmpuint(all.min, ==, 100);
	g_assert_cmpuint(all.max, ==, 120);
}

static void check_text(const struct spec *spec, const uint64_t *samples, const char *const *lines)
{
	g_autoptr(snapshot_t) snapshot = snapshot_new(spec);
	g_autoptr(GString) out = g_string_new("\n");
	struct watch *watch = watch_new("f");
	struct layout layout = spec_layout(spec);

	g_ptr_array_add(snapshot->watches, watch);
	histogram_count_exactly(&watch->total, &layout);
	for (; *samples; samples++)
		histogram_add(&watch->total, *samples);
	latency_text_write(out, snapshot, spec);
	for (; *lines; lines++) {
		g_autofree char *line = g_strconcat("\n", *lines, NULL);

		if (!strstr(out->str, line))
			g_error("no line begins '%s' in:%s", *lines, out->str);
	}
}

static void test_doubling_text(void)
{
	g_autoptr(spec_t) spec = spec_new();

	check_text(spec, (uint64_t[]){ 0 }, (const char *[]){ "No data found\n", NULL });
	check_text(
		spec, (uint64_t[]){ 999, 999, 3200000, 6 * NS_PER_S, 0 },
		(const char *[]){
			"#   DURATION     |      COUNT | GRAPH                                          |\n",
			"     0 -    1 us |          2 | #######################                        |\n",
			"   512 - 1024 us |          0 |",
			"     2 -    4 ms |          1 | ###########                                    |\n",
			"     1 - ...  s  |          1 |",
			"# statistics  (in usec)\n  total time:              6003201\n",
			"    max time:              6000000\n    min time:                    0\n",
			"       count:                    4\n", NULL });
}

static void test_linear_text(void)
{
	g_autoptr(spec_t) spec = spec_new();

	spec->nsec = true;
	spec->bucket_range = 500;
	spec->min_latency = 1000;
	spec->max_latency = 2250;
	check_text(spec, (uint64_t[]){ 999, 1000, 2249, 2250, 0 },
		   (const char *[]){ "     0 - 1000 ns |          1 |",
				     "  1.00 - 1.50 us |          1 |",
				     "  2.00 - 2.25 us |          1 |",
				     "  2.25 - ...  us |          1 |", NULL });
	spec->min_latency = 0;
	spec->max_latency = 900;
	check_text(spec, (uint64_t[]){ 1, 900, 0 },
		   (const char *[]){ "     0 -  500 ns |          1 |",
				     "   900 -  ... ns |          1 |", NULL });
}

static void test_keeper(void)
{
	g_autoptr(GPtrArray) calls = g_ptr_array_new_with_free_func((GDestroyNotify)call_unref);
	struct keeper *keeper = keeper_new();

	for (uint64_t i = 0; i < 1000; i++) {
		struct call *call = call_new();

		call->duration = i == 500 ? 10 : 1024000 + i;
		call->failed = i == 600;
		keeper_offer(keeper, call);
		call_unref(call);
	}
	keeper_list(keeper, calls);
	g_assert_cmpuint(calls->len, ==, KEEPER_SLOWEST + KEEPER_PER_OCTAVE + 2);
	g_assert_cmpuint(((struct call *)calls->pdata[0])->duration, ==, 1024999);
	g_assert_true(((struct call *)calls->pdata[KEEPER_SLOWEST])->failed);
	g_assert_cmpuint(((struct call *)calls->pdata[calls->len - 1])->duration, ==, 10);
	keeper_free(keeper);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/histogram/buckets", test_buckets);
	g_test_add_func("/histogram/rows-and-percentiles", test_rows_and_percentiles);
	g_test_add_func("/histogram/subtract-undoes-merge", test_subtract_undoes_merge);
	g_test_add_func("/histogram/doubling-text", test_doubling_text);
	g_test_add_func("/histogram/linear-text", test_linear_text);
	g_test_add_func("/histogram/keeper", test_keeper);
	return g_test_run();
}
