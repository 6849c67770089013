/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * graph-decode FILE [ROW]: the records a second that go from sub-buffers into a profile and into
 * trace text. FILE is what trace_pipe_raw gave on one CPU of Linux 6.1; see tests/bench/graph.
 * A ROW from 1 to 4 runs only that one, once: for `callgrind --toggle-collect=merger_run`.
 */
#include <kbuffer.h>
#include <time.h>

#include "export/trace_text.h"
#include "tests/unit/pages.h"

#define ROUNDS 5
#define MANY_CPUS 256
#define MANY_THREADS 10000
#define SLICE 100 /* records that a thread writes before it moves to another CPU */

static const struct row {
	const char *title;
	enum graph_mode mode;
	unsigned int cpus;
} rows[] = {
	{ "profile", GRAPH_PROFILE, 1 },
	{ "profile, 256 CPUs and 10,000 threads", GRAPH_PROFILE, MANY_CPUS },
	{ "trace text", GRAPH_TRACE, 1 },
	{ "trace text, 256 CPUs and 10,000 threads", GRAPH_TRACE, MANY_CPUS },
};

struct piece {
	const uint8_t *data;
	uint32_t size;
};

static char *label(G_GNUC_UNUSED void *data, uint64_t function)
{
	return g_strdup_printf("function_%" G_GINT64_MODIFIER "x", function & 0xffffff);
}

static double cpu_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

static uint64_t count_calls(struct assembler *assembler, const struct spec *spec)
{
	g_autoptr(snapshot_t) snapshot = snapshot_new(spec);
	uint64_t calls = 0;

	assembler_report(assembler, snapshot, 0, &(struct health){ 0 });
	for (unsigned int i = 0; i < snapshot->graph->functions->len; i++)
		calls += g_array_index(snapshot->graph->functions, struct graph_function, i)
				 .tally.count;
	return calls;
}

static double decode(const struct row *row, struct pages *pages, uint64_t root, uint64_t *calls)
{
	g_autofree char *root_name = label(NULL, root);
	g_autoptr(spec_t) spec = spec_new();
	struct tep_handle *tep = pages_formats();
	FILE *nowhere = fopen("/dev/null", "we");
	struct trace_text *text = trace_text_new(nowhere, spec);
	struct line_sink sink = trace_text_sink(text);
	double start = cpu_seconds(), seconds;
	struct assembler *assembler;
	struct decoder *decoder;
	struct merger *merger;

	spec->graph = row->mode;
	list_add(&spec->roots, root_name);
	spec->stdio = true;
	assembler = assembler_new(&(struct assembler_setup){
		spec, .labeller = { label }, .sink = row->mode == GRAPH_TRACE ? &sink : NULL });
	decoder = decoder_new(tep, assembler, spec, NULL, NULL, NULL);
	merger = merger_new(&(struct merger_setup){ decoder, row->cpus, pages_next, pages,
						    row->mode == GRAPH_PROFILE });
	pages_rewind(pages);
	merger_run(merger, UINT64_MAX, SIZE_MAX);
	*calls = count_calls(assembler, spec);
	seconds = cpu_seconds() - start;
	merger_free(merger);
	decoder_free(decoder);
	assembler_free(assembler);
	trace_text_finish(text, NULL);
	fclose(nowhere);
	tep_free(tep);
	return seconds;
}

static GArray *list_records(GByteArray *bytes)
{
	struct kbuffer *reader = kbuffer_alloc(KBUFFER_LSIZE_8, KBUFFER_ENDIAN_LITTLE);
	GArray *pieces = g_array_new(false, false, sizeof(struct piece));

	for (size_t at = 0; at + PAGE_BYTES <= bytes->len; at += PAGE_BYTES) {
		kbuffer_load_subbuffer(reader, bytes->data + at);
		for (uint8_t *data = kbuffer_read_event(reader, NULL); data;
		     data = kbuffer_next_event(reader, NULL)) {
			struct piece piece = { data, kbuffer_event_size(reader) };

			g_array_append_val(pieces, piece);
		}
	}
	kbuffer_free(reader);
	return pieces;
}

static bool begins_root(const struct piece *piece)
{
	return piece->data[0] == ID_ENTRY && !piece->data[16];
}

/* Each thread gets a share of the root calls. All CPUs are busy at once, record by record. */
static struct pages *spread(const GArray *records)
{
	const struct piece *pieces = (const struct piece *)records->data;
	g_autofree size_t *next = g_new(size_t, MANY_THREADS), *end = g_new(size_t, MANY_THREADS);
	struct pages *pages = pages_new(MANY_CPUS);
	int32_t running[MANY_CPUS] = { 0 };
	size_t left = records->len;

	for (size_t thread = 0, at = 0; thread < MANY_THREADS; end[thread++] = at)
		for (next[thread] = at;
		     at < records->len && (at < records->len * (thread + 1) / MANY_THREADS ||
					   !begins_root(&pieces[at]));)
			at++;
	for (uint64_t turn = 0; left; turn++) {
		unsigned int cpu = turn % MANY_CPUS, thread = turn % MANY_THREADS;
		uint64_t time = 1 + turn / MANY_CPUS * (SLICE + 1) * 1000 + cpu;
		int32_t tid = thread + 1;

		if (next[thread] == end[thread])
			continue;
		pages_add_record(pages,
				 &(struct record){ RECORD_SWITCH, .cpu = cpu, .tid = running[cpu],
						   .time = time, .function = tid });
		running[cpu] = tid;
		for (int i = 0; i < SLICE && next[thread] < end[thread]; i++, left--) {
			const struct piece *piece = &pieces[next[thread]++];
			uint8_t copy[112];

			memcpy(copy, piece->data, MIN(piece->size, sizeof(copy)));
			memcpy(copy + 4, &tid, sizeof(tid));
			pages_add(pages, cpu, time += 1000, copy, MIN(piece->size, sizeof(copy)));
		}
	}
	return pages;
}

/* The function of most outermost calls, by majority vote. The others are interrupts. */
static uint64_t find_root(const GArray *records)
{
	uint64_t root = 0, lead = 0, function;

	for (unsigned int i = 0; i < records->len; i++) {
		const struct piece *piece = &g_array_index(records, struct piece, i);

		if (!begins_root(piece))
			continue;
		memcpy(&function, piece->data + 8, sizeof(function));
		root = lead ? root : function;
		lead += function == root ? 1 : -1;
	}
	return root;
}

static void measure(const struct row *row, struct pages *one, const GArray *records, int rounds)
{
	struct pages *pages = row->cpus > 1 ? spread(records) : one;
	double best = G_MAXDOUBLE;
	uint64_t root = find_root(records), calls = 0;

	while (rounds--) {
		double seconds = decode(row, pages, root, &calls);

		best = MIN(best, seconds);
	}
	printf("%-40s %6.1f million records a second, %" G_GUINT64_FORMAT " calls\n", row->title,
	       records->len / best / 1e6, calls);
	if (pages != one)
		pages_free(pages);
}

int main(int argc, char **argv)
{
	size_t size, only = argc == 3 ? strtoul(argv[2], NULL, 10) : 0;
	g_autoptr(GArray) records = NULL;
	g_autofree char *bytes = NULL;
	struct pages *one;

	if (argc < 2 || argc > 3 || !g_file_get_contents(argv[1], &bytes, &size, NULL)) {
		fputs("usage: graph-decode FILE [ROW]\n", stderr);
		return 2;
	}
	one = pages_new(1);
	g_byte_array_append(pages_of(one, 0), (uint8_t *)bytes, size);
	records = list_records(pages_of(one, 0));
	printf("%u records\n", records->len);
	for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
		if (!only || only == i + 1)
			measure(&rows[i], one, records, only ? 1 : ROUNDS);
	pages_free(one);
	return 0;
}
