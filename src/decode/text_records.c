/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "decode/text_records.h"

#include "model/value.h"

#define BATCH 256
#define TASK_NAME_SIZE 16
#define STACK_MAX_BYTES 16384

enum { INTERRUPT_NONE = -1, INTERRUPT_ANNOUNCED = -2 };

/* A thread; or with a `tid` of 0, the idle or unknown task of one CPU. */
struct task {
	int32_t tid;
	uint16_t cpu; /* of one that has no id */
	int32_t open; /* the number of its open calls */
	bool rooted; /* and they were seen from the outermost on */
	char name[TASK_NAME_SIZE];
	size_t name_length;
};

struct cpu {
	struct task *task; /* NULL until the CPU is first named */
	bool task_known;
	int32_t interrupt; /* the depth of the handler's entry, or one of the above */
};

struct text_records {
	struct assembler *assembler;
	struct names *names;
	GArray *cpus;
	GHashTable *tasks; /* by thread_identity() */
	struct record batch[BATCH];
	struct record_detail details[BATCH];
	GStringChunk *strings; /* of the details */
	size_t count;
	bool has_strings;
	struct record stack; /* waits for its frames while `frames` is set */
	GString *frames;
};

struct text_records *text_records_new(struct assembler *assembler, struct names *names)
{
	struct text_records *records = g_new0(struct text_records, 1);

	records->assembler = assembler;
	records->names = names;
	records->cpus = g_array_new(FALSE, TRUE, sizeof(struct cpu));
	records->tasks = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	records->strings = g_string_chunk_new(1 << 16);
	return records;
}

void text_records_free(struct text_records *records)
{
	if (records->frames)
		g_string_free(records->frames, TRUE);
	g_array_unref(records->cpus);
	g_hash_table_unref(records->tasks);
	g_string_chunk_free(records->strings);
	g_free(records);
}

static void feed(struct text_records *records)
{
	assembler_feed(records->assembler, records->batch, records->count);
	records->count = 0;
	if (records->has_strings)
		g_string_chunk_clear(records->strings);
	records->has_strings = false;
}

static struct task *task_of(struct text_records *records, int32_t tid, uint16_t cpu)
{
	void *key = GINT_TO_POINTER(thread_identity(tid, cpu));
	struct task *task = g_hash_table_lookup(records->tasks, key);

	if (!task) {
		task = g_memdup2(&(struct task){ tid, cpu }, sizeof(*task));
		g_hash_table_insert(records->tasks, key, task);
	}
	return task;
}

static struct cpu *cpu_of(struct text_records *records, const struct text_line *line)
{
	unsigned int number = MAX(line->cpu, 0);
	struct cpu *cpu;

	if (records->cpus->len <= number)
		g_array_set_size(records->cpus, number + 1);
	cpu = &g_array_index(records->cpus, struct cpu, number);
	if (!cpu->task)
		*cpu = (struct cpu){ task_of(records, 0, number), .interrupt = INTERRUPT_NONE };
	return cpu;
}

static void run_thread(struct text_records *records, struct cpu *cpu, int32_t tid, struct span name)
{
	size_t length = MIN(name.length, TASK_NAME_SIZE - 1);
	struct task *task = cpu->task;

	cpu->task_known = true;
	if (task->tid != tid) {
		task = cpu->task = task_of(records, tid, cpu - (struct cpu *)records->cpus->data);
		cpu->interrupt = INTERRUPT_NONE;
	}
	if (task->name_length == length && memcmp(task->name, name.start, length) == 0)
		return;
	task->name_length = length;
	memcpy(task->name, name.start, length);
	task->name[length] = '\0';
	if (g_str_equal(task->name, "<...>"))
		return;
	feed(records);
	assembler_name_thread(records->assembler, tid, task->name);
}

void text_records_foresee(struct text_records *records, const struct text_line *line)
{
	struct cpu *cpu = cpu_of(records, line);

	if (!cpu->task_known)
		run_thread(records, cpu, line->tid, line->task);
}

static struct record *add_record(struct text_records *records, enum record_kind kind,
				 const struct text_line *line, const struct cpu *cpu)
{
	struct record *record = &records->batch[records->count++];

	*record = (struct record){
		.kind = kind,
		.context = line->context | (cpu->interrupt >= 0 ? CONTEXT_HARDIRQ : 0),
		.preempt_count = line->preempt_count,
		.cpu = MAX(line->cpu, 0),
		.depth = cpu->task->open,
		.tid = cpu->task->tid,
		.time = line->time,
	};
	return record;
}

static const char *keep(struct text_records *records, struct span span)
{
	if (!span.start)
		return NULL;
	records->has_strings = true;
	return g_string_chunk_insert_len(records->strings, span.start, (gssize)span.length);
}

static struct record_detail *add_detail(struct text_records *records, struct record *record)
{
	struct record_detail *detail = &records->details[record - records->batch];

	*detail = (struct record_detail){};
	record->detail = detail;
	return detail;
}

static void describe(struct text_records *records, struct record *record,
		     const struct text_line *line)
{
	struct record_detail *detail;

	if (!line->text.start && !line->caller.start)
		return;
	detail = add_detail(records, record);
	detail->text = keep(records, line->text);
	detail->caller = keep(records, line->caller);
}

/* Text has no types. Like the kernel, take a small negative number of 32 or 64 bits as an error. */
static void add_result(struct text_records *records, struct record *record, struct span result)
{
	struct record_detail *detail = add_detail(records, record);

	detail->result_text = keep(records, result);
	detail->result = g_ascii_strtoull(detail->result_text, NULL, 0);
	detail->marks =
		MARK_RESULT | (value_errno(&value_unknown, detail->result) ? MARK_FAILED : 0);
}

/*
 * The kernel prints no banner while a CPU shows only one task. So if a CPU of no known task begins
 * at the very depth at which just one task has stopped, that task has moved here.
 */
static void follow_migration(struct text_records *records, struct cpu *cpu, int32_t open)
{
	struct task *task, *moved = NULL;
	GHashTableIter iterator;

	g_hash_table_iter_init(&iterator, records->tasks);
	while (g_hash_table_iter_next(&iterator, NULL, (void **)&task)) {
		if (!task->rooted || task->open != open)
			continue;
		if (moved)
			return;
		moved = task;
	}
	if (moved && moved->tid) {
		cpu->task = moved;
		cpu->task_known = true;
	} else if (moved && !g_array_index(records->cpus, struct cpu, moved->cpu).task_known) {
		feed(records);
		assembler_swap_cpus(records->assembler, moved->cpu, cpu->task->cpu);
		moved->open = 0;
		cpu->task->rooted = true;
	}
}

/* Leaves the task's count of open calls at the depth of the line. */
static void take_depth(struct text_records *records, const struct text_line *line, struct cpu *cpu)
{
	bool is_exit = line->kind == TEXT_EXIT;

	if (line->depth == TEXT_NONE) {
		cpu->task->open -= is_exit && cpu->task->open;
		return;
	}
	if (!cpu->task_known && !cpu->task->open && line->depth + is_exit)
		follow_migration(records, cpu, line->depth + is_exit);
	cpu->task->open = line->depth;
	cpu->task->rooted |= !line->depth;
}

static bool take_call(struct text_records *records, const struct text_line *line, struct cpu *cpu)
{
	uint32_t function = names_number(records->names, line->function);
	struct record *record;

	if (!function && line->function.start)
		return false;
	take_depth(records, line, cpu);
	if (cpu->interrupt == INTERRUPT_ANNOUNCED)
		cpu->interrupt = cpu->task->open;
	else if (cpu->task->open < cpu->interrupt)
		cpu->interrupt = INTERRUPT_NONE;
	if (line->kind != TEXT_EXIT) {
		record = add_record(records, RECORD_ENTRY, line, cpu);
		record->function = function;
		describe(records, record, line);
	}
	if (line->kind == TEXT_ENTRY) {
		cpu->task->open = MIN(cpu->task->open + 1, TEXT_MAX_DEPTH);
		return true;
	}
	record = add_record(records, RECORD_EXIT, line, cpu);
	record->function = function;
	record->duration = line->duration;
	if (line->kind == TEXT_LEAF && line->time && line->duration != DURATION_UNKNOWN)
		record->time += line->duration;
	if (line->result.length)
		add_result(records, record, line->result);
	if (cpu->task->open == cpu->interrupt)
		cpu->interrupt = INTERRUPT_NONE;
	return true;
}

static bool take_function(struct text_records *records, const struct text_line *line,
			  const struct cpu *cpu)
{
	uint32_t function = names_number(records->names, line->function);
	struct record *record;

	if (!function)
		return false;
	record = add_record(records, RECORD_FUNCTION, line, cpu);
	record->function = function;
	describe(records, record, line);
	return true;
}

static bool take_frame(struct text_records *records, struct span frame)
{
	if (!records->frames || records->frames->len + frame.length > STACK_MAX_BYTES)
		return false;
	if (records->frames->len)
		g_string_append_c(records->frames, '\n');
	g_string_append_len(records->frames, frame.start, (gssize)frame.length);
	return true;
}

static void end_stack(struct text_records *records)
{
	g_autoptr(GString) frames = g_steal_pointer(&records->frames);
	struct record_detail detail = { .text = frames->str };

	feed(records);
	records->stack.detail = &detail;
	assembler_feed(records->assembler, &records->stack, 1);
}

bool text_records_take(struct text_records *records, const struct text_line *line)
{
	struct cpu *cpu = cpu_of(records, line);

	if (line->kind == TEXT_FRAME)
		return take_frame(records, line->text);
	if (records->frames)
		end_stack(records);
	if (records->count > BATCH - 2)
		feed(records);
	if (line->tid != TEXT_NONE)
		run_thread(records, cpu, line->tid, line->task);
	switch (line->kind) {
	case TEXT_ENTRY:
	case TEXT_EXIT:
	case TEXT_LEAF:
		return take_call(records, line, cpu);
	case TEXT_FUNCTION:
		return take_function(records, line, cpu);
	case TEXT_EVENT:
		describe(records, add_record(records, RECORD_EVENT, line, cpu), line);
		break;
	case TEXT_STACK:
		records->stack = *add_record(records, RECORD_STACK, line, cpu);
		records->count--;
		records->frames = g_string_new(NULL);
		break;
	case TEXT_SWITCH:
		/* It tells only that the next line is another thread's, not when the first one left. */
		run_thread(records, cpu, line->next_tid, line->next_task);
		break;
	case TEXT_INTERRUPT:
		if (cpu->interrupt == INTERRUPT_NONE)
			cpu->interrupt = INTERRUPT_ANNOUNCED;
		break;
	case TEXT_LOSS:
		add_record(records, RECORD_LOSS, line, cpu)->duration = line->duration;
		cpu->interrupt = INTERRUPT_NONE;
		break;
	default:
		break;
	}
	return true;
}

void text_records_flush(struct text_records *records, bool ended)
{
	if (ended && records->frames)
		end_stack(records);
	feed(records);
}
