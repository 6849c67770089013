/* SPDX-License-Identifier: GPL-2.0-or-later */
/* trace-cmd's files. The library's own iterators skip records when a CPU has none, so we merge. */
#include <inttypes.h>
#include <setjmp.h>
#include <signal.h>
#include <trace-cmd.h>
#include <unistd.h>

#include "collect/importer.h"
#include "decode/decoder.h"

#define RECORDS_PER_STEP 20000
#define MAX_CPUS 8192
#define PID_OFFSET 4
#define HEADER_BYTES 24 /* up to the name of the compression */

/* The next record of one CPU. */
struct lane {
	struct tep_record *record;
	uint64_t time;
	int cpu;
	int32_t tid; /* of the record before it */
};

struct state {
	struct import *import;
	struct spec *spec;
	struct tracecmd_input *file;
	struct tracecmd_input *buffer; /* the top level, which is `file`, or an instance */
	int next_instance;
	struct tep_handle *tep;
	struct assembler *assembler;
	struct decoder *decoder;
	GArray *lanes; /* a heap, the earliest first */
	GHashTable *named; /* thread ids */
	char *place;
	bool zlib;
	uint64_t first_time, last_time, records, bytes, size;
};

static char *label(void *data, uint64_t address)
{
	const char *name = tep_find_function(((struct state *)data)->tep, address);

	return name ? g_strdup(name) : g_strdup_printf("0x%" PRIx64, address);
}

static const char *place(void *data, uint64_t address, bool offset)
{
	struct state *state = data;
	g_autofree char *name = label(state, address);
	uint64_t start = offset ? tep_find_function_address(state->tep, address) : 0;

	g_free(state->place);
	state->place = start ? g_strdup_printf("%s+0x%" PRIx64, name, address - start) :
			       g_steal_pointer(&name);
	return state->place;
}

static void *open_dat(struct import *import, GError **error)
{
	struct spec *spec = import_spec(import, error);
	struct state *state;

	if (!spec)
		return NULL;
	state = g_new0(struct state, 1);
	state->import = import;
	state->spec = spec;
	state->lanes = g_array_new(FALSE, FALSE, sizeof(struct lane));
	state->named = g_hash_table_new(NULL, NULL);
	state->first_time = UINT64_MAX;
	state->zlib =
		memmem(import->buffer->str, MIN(import->buffer->len, HEADER_BYTES), "zlib", 4);
	return state;
}

static void sift_down(GArray *heap, unsigned int index)
{
	struct lane *lanes = (struct lane *)heap->data;

	for (unsigned int child; (child = 2 * index + 1) < heap->len; index = child) {
		struct lane moved = lanes[index];

		child += child + 1 < heap->len && lanes[child + 1].time < lanes[child].time;
		if (moved.time <= lanes[child].time)
			return;
		lanes[index] = lanes[child];
		lanes[child] = moved;
	}
}

static void begin_buffer(struct state *state, struct tracecmd_input *buffer)
{
	state->buffer = buffer;
	for (int cpu = 0; cpu < MIN(tep_get_cpus(state->tep), MAX_CPUS); cpu++) {
		struct lane lane = { tracecmd_read_data(buffer, cpu), .cpu = cpu };

		if (!lane.record)
			continue;
		lane.time = lane.record->ts;
		state->first_time = MIN(state->first_time, lane.time);
		g_array_append_val(state->lanes, lane);
	}
	for (unsigned int i = state->lanes->len; i-- > 0;)
		sift_down(state->lanes, i);
}

static void end_buffer(struct state *state)
{
	for (unsigned int i = 0; i < state->lanes->len; i++)
		tracecmd_free_record(g_array_index(state->lanes, struct lane, i).record);
	g_array_set_size(state->lanes, 0);
	if (state->buffer && state->buffer != state->file)
		tracecmd_close(state->buffer);
	state->buffer = NULL;
}

static bool damaged(GError **error)
{
	return fail(
		error, ERROR_FAILED,
		_("this trace.dat is cut off or damaged, or libtracecmd does not know its version or compression"));
}

static _Thread_local sigjmp_buf *escape;

/* The handler has reset itself, so a fault in another thread happens again and is fatal. */
static void escape_fault(int signal G_GNUC_UNUSED)
{
	if (escape)
		siglongjmp(*escape, 1);
}

/*
 * Opens the file, or one of its instances. If that is cut off, libtracecmd 1.3 follows a null
 * pointer as it cleans up; its state is then abandoned. Trying in a child first would double the
 * time that a small file takes.
 */
static struct tracecmd_input *open_buffer(const struct state *state, int instance)
{
	struct sigaction guard = { .sa_handler = escape_fault, .sa_flags = SA_RESETHAND }, usual;
	struct tracecmd_input *volatile buffer = NULL;
	sigset_t faults;
	sigjmp_buf here;
	char path[32];

	g_snprintf(path, sizeof(path), "/proc/self/fd/%d", input_file(state->import->input));
	sigemptyset(&faults);
	sigaddset(&faults, SIGSEGV);
	pthread_sigmask(SIG_UNBLOCK, &faults, NULL);
	sigaction(SIGSEGV, &guard, &usual);
	escape = &here;
	if (!sigsetjmp(here, 1))
		buffer = state->file ? tracecmd_buffer_instance_handle(state->file, instance) :
				       tracecmd_open(path, TRACECMD_FL_LOAD_NO_PLUGINS);
	escape = NULL;
	sigaction(SIGSEGV, &usual, NULL);
	return buffer;
}

static bool begin_file(struct state *state, GError **error)
{
	struct assembler_setup setup = import_setup(state->import, state->spec);

	tracecmd_set_loglevel(TEP_LOG_NONE);
	tep_set_loglevel(TEP_LOG_NONE);
	state->size = lseek(input_file(state->import->input), 0, SEEK_END);
	state->file = open_buffer(state, 0);
	if (!state->file && state->zlib)
		return fail(
			error, ERROR_FAILED,
			_("libtracecmd cannot unpack its zlib; try 'trace-cmd convert --compression zstd'"));
	if (!state->file)
		return damaged(error);
	state->tep = tracecmd_get_tep(state->file);
	setup.labeller = (struct labeller){ label, state };
	state->assembler = assembler_new(&setup);
	import_admit_threads(state->assembler, state->spec);
	state->decoder = decoder_new(state->tep, state->assembler, state->spec, state->spec->pairs,
				     &(struct decoder_host){ state, .place = place }, error);
	if (state->decoder)
		begin_buffer(state, state->file);
	return state->decoder;
}

/* Instances are separate recordings, so calls do not continue from one to the next. */
static bool next_buffer(struct state *state, GError **error)
{
	struct tracecmd_input *instance;

	end_buffer(state);
	assembler_flush(state->assembler, UINT64_MAX);
	if (state->next_instance >= tracecmd_buffer_instances(state->file)) {
		state->import->done = true;
		return state->records || fail(error, ERROR_FAILED, _("it holds no records"));
	}
	instance = open_buffer(state, state->next_instance++);
	if (!instance)
		return damaged(error);
	assembler_break(state->assembler);
	begin_buffer(state, instance);
	return true;
}

static void name_thread(struct state *state, struct lane *lane)
{
	const char *data = lane->record->data;
	int32_t tid = (int32_t)tep_read_number(state->tep, data + PID_OFFSET, sizeof(tid));

	if (tid == lane->tid)
		return;
	lane->tid = tid;
	if (g_hash_table_add(state->named, GINT_TO_POINTER(tid)) &&
	    tep_is_pid_registered(state->tep, tid))
		assembler_name_thread(state->assembler, tid,
				      tep_data_comm_from_pid(state->tep, tid));
}

static void take_earliest(struct state *state)
{
	struct lane *lane = (struct lane *)state->lanes->data;
	struct tep_record *record = lane->record;

	if (record->missed_events)
		decoder_lose(state->decoder, lane->cpu, record->ts, MAX(record->missed_events, 0));
	if (record->size >= PID_OFFSET + (int)sizeof(int32_t))
		name_thread(state, lane);
	decoder_take(state->decoder, lane->cpu, record->ts, record->data, MAX(record->size, 0));
	state->last_time = MAX(state->last_time, record->ts);
	state->bytes += record->record_size;
	state->records++;
	tracecmd_free_record(record);
	lane->record = tracecmd_read_data(state->buffer, lane->cpu);
	if (lane->record)
		lane->time = lane->record->ts;
	else
		g_array_remove_index_fast(state->lanes, 0);
	sift_down(state->lanes, 0);
}

static bool step_dat(void *data, GError **error)
{
	struct state *state = data;
	struct import *import = state->import;

	if (input_is_pipe(import->input) && !input_ended(import->input))
		return input_read(import->input, g_string_truncate(import->buffer, 0), IMPORT_PIECE,
				  error);
	if (!state->file)
		return begin_file(state, error);
	if (!state->lanes->len)
		return next_buffer(state, error);
	for (unsigned int i = 0; i < RECORDS_PER_STEP && state->lanes->len; i++)
		take_earliest(state);
	decoder_flush(state->decoder);
	import->progress = MIN((double)state->bytes / (double)state->size, 1);
	return true;
}

static struct snapshot *report_dat(void *data)
{
	struct state *state = data;
	struct health health = { .engine = "file" };
	struct snapshot *snapshot;

	if (!state->decoder)
		return NULL;
	snapshot = snapshot_new(state->spec);
	snapshot->elapsed = state->records ? state->last_time - state->first_time : 0;
	health.unreadable = decoder_unreadable(state->decoder);
	assembler_report(state->assembler, snapshot, snapshot->elapsed, &health);
	return snapshot;
}

static void close_dat(void *data)
{
	struct state *state = data;

	end_buffer(state);
	g_clear_pointer(&state->decoder, decoder_free);
	g_clear_pointer(&state->assembler, assembler_free);
	g_clear_pointer(&state->file, tracecmd_close);
	g_array_unref(state->lanes);
	g_hash_table_unref(state->named);
	spec_free(state->spec);
	g_free(state->place);
	g_free(state);
}

const struct importer dat_importer = { open_dat, step_dat, report_dat, close_dat };
