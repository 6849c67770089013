/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "decode/decoding.h"

#include "decode/field.h"
#include "decode/halves.h"
#include "model/detail.h"

#define MAX_FIELDS 5
#define KERNEL_NAME_SIZE 16
#define CLONE_THREAD_FLAG 0x10000

/* One record of the kernel, with the fields that its kind reads. */
struct raw {
	const uint8_t *data;
	size_t size;
	const struct shape *shape;
	struct record record; /* the common part */
};

/* What an event means. Its fields are known by their place in `fields`. */
struct kind {
	const char *event;
	void (*take)(struct decoder *decoder, struct raw *raw);
	unsigned int required; /* the number of leading fields that it must have */
	const char *fields[MAX_FIELDS];
};

struct shape {
	struct tep_event *event; /* NULL if there is no format */
	const struct kind *kind; /* or NULL */
	const struct tep_format_field *fields[MAX_FIELDS];
	size_t size; /* the least that holds the required fields */
	GArray *halves; /* struct half, the ends first */
};

bool decoder_read_field(struct tep_event *event, const char *name, const void *record, size_t size,
			uint64_t *value)
{
	const struct tep_format_field *field = tep_find_any_field(event, name);

	if (field_fits(field, size))
		*value = field_read(field, record);
	return field_fits(field, size);
}

static bool has(const struct raw *raw, unsigned int index)
{
	return field_fits(raw->shape->fields[index], raw->size);
}

static uint64_t number(const struct raw *raw, unsigned int index)
{
	return field_read(raw->shape->fields[index], raw->data);
}

/* Reads up to `count` longs of an array that runs to the end of the record. */
static unsigned int read_longs(const struct decoder *decoder, const struct raw *raw,
			       unsigned int index, uint64_t *values, unsigned int count)
{
	const struct tep_format_field *field = raw->shape->fields[index];
	size_t step = tep_get_long_size(decoder->tep) == 4 ? 4 : 8;
	unsigned int done = 0;

	if (!field || field->offset < 0)
		return 0;
	for (size_t at = field->offset; done < count && at + step <= raw->size; at += step)
		values[done++] = tep_read_number(decoder->tep, raw->data + at, step);
	return done;
}

void decoder_flush(struct decoder *decoder)
{
	if (decoder->free > decoder->batch)
		assembler_feed(decoder->assembler, decoder->batch, decoder->free - decoder->batch);
	decoder->free = decoder->batch;
}

/* The batch never holds a detail, so that plain calls need not clear that field. */
static void emit(struct decoder *decoder, struct record *record, const struct record_detail *detail)
{
	if (detail) {
		decoder_flush(decoder);
		record->detail = detail;
		assembler_feed(decoder->assembler, record, 1);
		record->detail = NULL;
		return;
	}
	*decoder->free = *record;
	decoder_commit(decoder, decoder->free + 1);
}

static void emit_call(struct decoder *decoder, struct record *record, struct record_detail *detail)
{
	if (decoder->host.annotate && !decoder->host.annotate(decoder->host.data, record, detail))
		return;
	emit(decoder, record, detail->text || detail->caller || detail->marks ? detail : NULL);
}

static const struct prototype *prototype_of(const struct decoder *decoder, uint64_t function)
{
	const struct decoder_host *host = &decoder->host;

	return host->prototype ? host->prototype(host->data, function) : NULL;
}

static const char *place_of(const struct decoder *decoder, uint64_t address, bool offset)
{
	const struct decoder_host *host = &decoder->host;

	return host->place ? host->place(host->data, address, offset) : NULL;
}

static void take_entry(struct decoder *decoder, struct raw *raw)
{
	uint64_t registers[PROTOTYPE_MAX_PARAMETERS];
	struct record_detail detail = { 0 };

	raw->record.kind = RECORD_ENTRY;
	raw->record.function = number(raw, 0);
	raw->record.depth = number(raw, 1);
	if (decoder->arguments && read_longs(decoder, raw, 2, registers, G_N_ELEMENTS(registers)) ==
					  G_N_ELEMENTS(registers)) {
		const struct prototype *prototype = prototype_of(decoder, raw->record.function);

		if (prototype) {
			value_append_arguments(g_string_truncate(decoder->text, 0), prototype,
					       registers);
			detail.text = decoder->text->str;
		}
	}
	if (decoder->callers && has(raw, 3))
		detail.caller = place_of(decoder, number(raw, 3), true);
	emit_call(decoder, &raw->record, &detail);
}

static void take_exit(struct decoder *decoder, struct raw *raw)
{
	int64_t duration = number(raw, 3) - number(raw, 2);
	struct record_detail detail = { 0 };

	raw->record.kind = RECORD_EXIT;
	raw->record.function = number(raw, 0);
	raw->record.depth = number(raw, 1);
	/* The two times of a task that migrates come from two clocks, which may disagree. */
	raw->record.duration = duration < 0 ? DURATION_UNKNOWN : (uint64_t)duration;
	if (decoder->results && has(raw, 4))
		detail_set_result(&detail, decoder->text,
				  prototype_of(decoder, raw->record.function), number(raw, 4));
	emit_call(decoder, &raw->record, &detail);
}

static void take_function(struct decoder *decoder, struct raw *raw)
{
	struct record_detail detail = { .caller = place_of(decoder, number(raw, 1), false) };

	raw->record.kind = RECORD_FUNCTION;
	raw->record.function = number(raw, 0);
	emit(decoder, &raw->record, &detail);
}

static void take_stack(struct decoder *decoder, struct raw *raw)
{
	uint64_t frames[128];
	unsigned int count = MIN(number(raw, 0), G_N_ELEMENTS(frames));

	count = read_longs(decoder, raw, 1, frames, count);
	g_string_truncate(decoder->text, 0);
	for (unsigned int i = 0; i < count && frames[i]; i++) {
		const char *place = place_of(decoder, frames[i], false);

		g_string_append_printf(decoder->text, "%s%s", i ? "\n" : "", place ? place : "?");
	}
	raw->record.kind = RECORD_STACK;
	emit(decoder, &raw->record, &(struct record_detail){ .text = decoder->text->str });
}

static void name_thread(struct decoder *decoder, const struct raw *raw, int32_t tid,
			unsigned int index)
{
	const struct tep_format_field *field = raw->shape->fields[index];
	char name[KERNEL_NAME_SIZE + 1] = "";

	if (!has(raw, index) || field->flags & TEP_FIELD_IS_DYNAMIC)
		return;
	memcpy(name, raw->data + field->offset, MIN(field->size, KERNEL_NAME_SIZE));
	decoder_flush(decoder);
	assembler_name_thread(decoder->assembler, tid, name);
}

static void take_switch(struct decoder *decoder, struct raw *raw)
{
	raw->record.kind = RECORD_SWITCH;
	raw->record.function = number(raw, 0);
	name_thread(decoder, raw, raw->record.function, 1);
	name_thread(decoder, raw, raw->record.tid, 2);
	emit(decoder, &raw->record, NULL);
}

static void take_fork(struct decoder *decoder, struct raw *raw)
{
	decoder_flush(decoder);
	assembler_fork_thread(decoder->assembler, raw->record.tid, number(raw, 0),
			      number(raw, 1) & CLONE_THREAD_FLAG);
	name_thread(decoder, raw, number(raw, 0), 2);
}

static void take_rename(struct decoder *decoder, struct raw *raw)
{
	name_thread(decoder, raw, has(raw, 1) ? (int32_t)number(raw, 1) : raw->record.tid, 0);
}

/* A thread that calls exec takes over the id of its leader, which has just ended. */
static void take_exec(struct decoder *decoder, struct raw *raw)
{
	decoder_flush(decoder);
	if ((int32_t)number(raw, 0) != raw->record.tid) {
		assembler_fork_thread(decoder->assembler, number(raw, 0), raw->record.tid, false);
		assembler_end_thread(decoder->assembler, number(raw, 0));
	}
}

static void take_end(struct decoder *decoder, struct raw *raw)
{
	decoder_flush(decoder);
	assembler_end_thread(decoder->assembler, raw->record.tid);
}

static void take_comment(struct decoder *decoder, struct raw *raw)
{
	struct tep_record record = { .data = (void *)raw->data, .size = raw->size };
	struct trace_seq text;

	trace_seq_init(&text);
	tep_print_event(decoder->tep, &text, &record, "%s: %s", TEP_PRINT_NAME, TEP_PRINT_INFO);
	trace_seq_terminate(&text);
	raw->record.kind = RECORD_EVENT;
	emit(decoder, &raw->record, &(struct record_detail){ .text = g_strchomp(text.buffer) });
	trace_seq_destroy(&text);
}

static const struct kind kinds[] = {
	{ "funcgraph_entry", take_entry, 2, { "func", "depth", "args" } },
	{ "fgraph_retaddr_entry", take_entry, 2, { "func", "depth", "args", "retaddr" } },
	{ "funcgraph_exit", take_exit, 4, { "func", "depth", "calltime", "rettime", "retval" } },
	{ "function", take_function, 2, { "ip", "parent_ip" } },
	{ "kernel_stack", take_stack, 1, { "size", "caller" } },
	{ "sched_switch", take_switch, 1, { "next_pid", "next_comm", "prev_comm" } },
	{ "task_newtask", take_fork, 2, { "pid", "clone_flags", "comm" } },
	{ "task_rename", take_rename, 1, { "newcomm", "pid" } },
	{ "sched_process_exec", take_exec, 1, { "old_pid" } },
	{ "sched_process_exit", take_end, 0, { NULL } },
};

static void apply_kind(struct shape *shape, const struct kind *kind)
{
	shape->kind = kind;
	for (unsigned int i = 0; i < MAX_FIELDS && kind->fields[i]; i++) {
		const struct tep_format_field *field =
			tep_find_field(shape->event, kind->fields[i]);

		shape->fields[i] = field;
		if (i < kind->required)
			shape->size = MAX(shape->size, field_fits(field, UINT16_MAX) ?
							       (size_t)field->offset + field->size :
							       SIZE_MAX);
	}
}

static struct shape *shape_of(struct decoder *decoder, int id)
{
	struct shape *shape = g_hash_table_lookup(decoder->shapes, GINT_TO_POINTER(id));

	if (shape)
		return shape;
	shape = g_new0(struct shape, 1);
	shape->event = tep_find_event(decoder->tep, id);
	shape->halves = g_array_new(false, false, sizeof(struct half));
	for (size_t i = 0; shape->event && i < G_N_ELEMENTS(kinds); i++)
		if (g_str_equal(kinds[i].event, shape->event->name))
			apply_kind(shape, &kinds[i]);
	g_hash_table_insert(decoder->shapes, GINT_TO_POINTER(id), shape);
	return shape;
}

static void free_shape(void *data)
{
	g_array_unref(((struct shape *)data)->halves);
	g_free(data);
}

/* The shape of an entry or exit, if decode_plain_call() can read it. */
static const struct shape *plain_shape(struct decoder *decoder, const char *name)
{
	struct tep_event *event = tep_find_event_by_name(decoder->tep, "ftrace", name);
	const struct shape *shape = event ? shape_of(decoder, event->id) : NULL;

	if (!shape || !shape->kind || !g_str_equal(shape->kind->event, name) ||
	    shape->size == SIZE_MAX || G_BYTE_ORDER != G_LITTLE_ENDIAN ||
	    tep_is_file_bigendian(decoder->tep))
		return NULL;
	for (unsigned int i = 0; i < shape->kind->required; i++)
		if (shape->fields[i]->size < (i == 1 ? 2 : 8))
			return NULL;
	return shape->fields[0]->offset == COMMON_SIZE ? shape : NULL;
}

static void find_plain_layout(struct decoder *decoder)
{
	const struct shape *entry = plain_shape(decoder, "funcgraph_entry");
	const struct shape *exit = plain_shape(decoder, "funcgraph_exit");
	struct plain_layout *plain = &decoder->plain;

	plain->entry_type = plain->exit_type = -1;
	if (decoder->host.annotate)
		return;
	if (entry && !decoder->arguments) {
		plain->entry_type = entry->event->id;
		plain->entry_size = entry->size;
		plain->entry_depth = entry->fields[1]->offset;
	}
	if (exit && exit->fields[3]->offset == exit->fields[2]->offset + 8 &&
	    !(decoder->results && exit->fields[4])) {
		plain->exit_type = exit->event->id;
		plain->exit_size = exit->size;
		plain->exit_depth = exit->fields[1]->offset;
		plain->call_time = exit->fields[2]->offset;
	}
}

struct decoder *decoder_new(struct tep_handle *tep, struct assembler *assembler,
			    const struct spec *spec, GStrv pairs, const struct decoder_host *host,
			    GError **error)
{
	g_autoptr(GArray) halves = halves_find(tep, pairs, error);
	struct decoder *decoder;

	if (!halves)
		return NULL;
	decoder = g_new0(struct decoder, 1);
	decoder->tep = tep;
	decoder->assembler = assembler;
	if (host)
		decoder->host = *host;
	decoder->arguments = spec->args;
	decoder->results = spec_needs_results(spec);
	decoder->callers = spec->retaddr;
	decoder->comments = spec->graph == GRAPH_TRACE && spec->inputs;
	decoder->shapes = g_hash_table_new_full(NULL, NULL, NULL, free_shape);
	decoder->text = g_string_new(NULL);
	decoder->free = decoder->batch;
	find_plain_layout(decoder);
	for (unsigned int i = 0; i < halves->len; i++) {
		const struct half *half = &g_array_index(halves, struct half, i);

		g_array_append_vals(shape_of(decoder, half->event)->halves, half, 1);
	}
	return decoder;
}

void decoder_free(struct decoder *decoder)
{
	g_hash_table_unref(decoder->shapes);
	g_string_free(decoder->text, true);
	g_free(decoder);
}

static G_GNUC_NO_INLINE void take_shaped(struct decoder *decoder, unsigned int cpu, uint64_t time,
					 const void *data, size_t size)
{
	struct raw raw = { data, size, .record = { .cpu = cpu, .time = time } };

	raw.shape = shape_of(decoder, tep_read_number(decoder->tep, raw.data + COMMON_TYPE, 2));
	if (!raw.shape->event || size < raw.shape->size) {
		decoder->unreadable++;
		return;
	}
	raw.record.context = raw.data[COMMON_FLAGS];
	raw.record.preempt_count = raw.data[COMMON_PREEMPT];
	raw.record.tid = tep_read_number(decoder->tep, raw.data + COMMON_PID, 4);
	for (unsigned int i = 0; i < raw.shape->halves->len; i++) {
		struct record record = raw.record;

		if (half_read(&g_array_index(raw.shape->halves, struct half, i), data, size,
			      &record))
			emit(decoder, &record, NULL);
	}
	if (raw.shape->kind)
		raw.shape->kind->take(decoder, &raw);
	else if (decoder->comments)
		take_comment(decoder, &raw);
	if (decoder->host.event &&
	    (!raw.shape->kind || !g_str_equal(raw.shape->event->system, "ftrace")))
		decoder->host.event(decoder->host.data, raw.shape->event, data, size);
}

void decoder_take(struct decoder *decoder, unsigned int cpu, uint64_t time, const void *data,
		  size_t size)
{
	struct record *record = decoder->free;

	if (size < COMMON_SIZE) {
		decoder->unreadable++;
	} else if (decode_plain_call(&decoder->plain, data, size, record)) {
		record->cpu = cpu;
		record->time = time;
		decoder_commit(decoder, record + 1);
	} else {
		take_shaped(decoder, cpu, time, data, size);
	}
}

void decoder_lose(struct decoder *decoder, unsigned int cpu, uint64_t time, uint64_t count)
{
	struct record record = { .kind = RECORD_LOSS, .cpu = cpu, .time = time, .duration = count };

	if (decoder->host.loss) {
		decoder_flush(decoder);
		record.duration = decoder->host.loss(decoder->host.data, cpu);
	}
	emit(decoder, &record, NULL);
}

uint64_t decoder_unreadable(const struct decoder *decoder)
{
	return decoder->unreadable;
}
