/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "tests/unit/pages.h"

#define HEADER_BYTES 16
#define ROOM (PAGE_BYTES - HEADER_BYTES - 8) /* the count of a loss follows the records */
#define FIELD(type, name, offset, size, sign) \
	"\tfield:" type " " name ";\toffset:" #offset ";\tsize:" #size ";\tsigned:" #sign ";\n"

struct cpu {
	GByteArray *bytes;
	uint64_t time, lost;
	size_t used, read;
};

struct pages {
	unsigned int count;
	struct cpu cpus[];
};

static void add_format(struct tep_handle *tep, const char *system, const char *name, int id,
		       const char *fields)
{
	g_autofree char *text =
		g_strdup_printf("name: %s\nID: %d\nformat:\n%s%s%s%s\n%s\nprint fmt: \"\"\n", name,
				id, FIELD("unsigned short", "common_type", 0, 2, 0),
				FIELD("unsigned char", "common_flags", 2, 1, 0),
				FIELD("unsigned char", "common_preempt_count", 3, 1, 0),
				FIELD("int", "common_pid", 4, 4, 1), fields);

	g_assert_cmpint(tep_parse_event(tep, text, strlen(text), system), ==, 0);
}

struct tep_handle *pages_formats(void)
{
	struct tep_handle *tep = tep_alloc();

	tep_set_long_size(tep, 8);
	add_format(tep, "ftrace", "funcgraph_entry", ID_ENTRY,
		   FIELD("unsigned long", "func", 8, 8, 0) FIELD("int", "depth", 16, 4, 1));
	add_format(tep, "ftrace", "funcgraph_exit", ID_EXIT,
		   FIELD("unsigned long", "func", 8, 8, 0) FIELD("int", "depth", 16, 4, 1)
			   FIELD("u64", "calltime", 24, 8, 0) FIELD("u64", "rettime", 32, 8, 0));
	add_format(tep, "sched", "sched_switch", ID_SWITCH,
		   FIELD("char", "prev_comm[16]", 8, 16, 0)
			   FIELD("char", "next_comm[16]", 40, 16, 0)
				   FIELD("pid_t", "next_pid", 56, 4, 1));
	add_format(tep, "test", "begin", ID_BEGIN, FIELD("u64", "key", 8, 8, 0));
	add_format(tep, "test", "end", ID_END, FIELD("u64", "key", 8, 8, 0));
	return tep;
}

struct pages *pages_new(unsigned int cpus)
{
	struct pages *pages = g_malloc0(sizeof(*pages) + cpus * sizeof(struct cpu));

	pages->count = cpus;
	for (unsigned int i = 0; i < cpus; i++)
		pages->cpus[i] = (struct cpu){ g_byte_array_new(), .used = ROOM };
	return pages;
}

void pages_free(struct pages *pages)
{
	for (unsigned int i = 0; i < pages->count; i++)
		g_byte_array_unref(pages->cpus[i].bytes);
	g_free(pages);
}

static void put(struct cpu *cpu, const void *data, size_t size)
{
	uint8_t *page = cpu->bytes->data + cpu->bytes->len - PAGE_BYTES;
	uint64_t commit = cpu->used + size;

	memcpy(page + HEADER_BYTES + cpu->used, data, size);
	cpu->used += size;
	/* The kernel extends the sign of the flag. */
	commit |= cpu->lost ? ~UINT64_C(0) << 30 : 0;
	memcpy(page + 8, &commit, 8);
	memcpy(page + HEADER_BYTES + cpu->used, &cpu->lost, 8);
}

void pages_add(struct pages *pages, unsigned int index, uint64_t time, const void *data,
	       size_t size)
{
	struct cpu *cpu = &pages->cpus[index];
	uint64_t delta;

	if (cpu->used + 12 + size > ROOM) {
		g_byte_array_set_size(cpu->bytes, cpu->bytes->len + PAGE_BYTES);
		memset(cpu->bytes->data + cpu->bytes->len - PAGE_BYTES, 0, PAGE_BYTES);
		memcpy(cpu->bytes->data + cpu->bytes->len - PAGE_BYTES, &cpu->time, 8);
		cpu->lost = cpu->used == PAGE_BYTES ? cpu->lost : 0;
		cpu->used = 0;
	}
	delta = time - cpu->time;
	if (delta >> 27) {
		put(cpu, (uint32_t[]){ delta << 5 | 30, delta >> 27 }, 8);
		delta = 0;
	}
	put(cpu, &(uint32_t){ delta << 5 | size / 4 }, 4);
	put(cpu, data, size);
	cpu->time = time;
}

void pages_add_record(struct pages *pages, const struct record *record)
{
	static const struct {
		uint64_t id;
		size_t size;
	} layouts[] = {
		[RECORD_ENTRY] = { ID_ENTRY, 20 },   [RECORD_EXIT] = { ID_EXIT, 40 },
		[RECORD_SWITCH] = { ID_SWITCH, 64 }, [RECORD_BEGIN] = { ID_BEGIN, 16 },
		[RECORD_END] = { ID_END, 16 },
	};
	uint64_t words[8] = { layouts[record->kind].id | record->context << 16 |
				      (uint64_t)record->tid << 32,
			      record->function, record->depth, record->time - record->duration,
			      record->time };

	if (record->kind == RECORD_SWITCH) {
		g_snprintf((char *)&words[1], 16, "task%d", record->tid);
		g_snprintf((char *)&words[5], 16, "task%d", (int)record->function);
		words[7] = record->function;
	} else if (record->kind >= RECORD_BEGIN) {
		words[1] = record->duration;
	}
	pages_add(pages, record->cpu, record->time, words, layouts[record->kind].size);
}

void pages_add_loss(struct pages *pages, unsigned int cpu, uint64_t count)
{
	pages->cpus[cpu].used = PAGE_BYTES;
	pages->cpus[cpu].lost = count;
}

GByteArray *pages_of(struct pages *pages, unsigned int cpu)
{
	return pages->cpus[cpu].bytes;
}

const void *pages_next(void *data, unsigned int index, size_t *size)
{
	struct cpu *cpu = &((struct pages *)data)->cpus[index];

	if (cpu->read + PAGE_BYTES > cpu->bytes->len)
		return NULL;
	*size = PAGE_BYTES;
	cpu->read += PAGE_BYTES;
	return cpu->bytes->data + cpu->read - PAGE_BYTES;
}

void pages_rewind(struct pages *pages)
{
	for (unsigned int i = 0; i < pages->count; i++)
		pages->cpus[i].read = 0;
}
