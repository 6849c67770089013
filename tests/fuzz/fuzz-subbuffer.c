/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Two bytes choose the settings and the kind of machine; the rest is sub-buffers of two CPUs. */
#include <inttypes.h>

#include "decode/merger.h"
#include "tests/fuzz/fuzz.h"

#define CPUS 2
#define SUBBUFFER_BYTES 256
#define FIELD(declaration, offset, size) \
	"\tfield:" declaration ";\toffset:" #offset ";\tsize:" #size ";\tsigned:0;\n"
#define EVENT(name, id, fields)                                                            \
	"name: " name "\nID: " #id "\nformat:\n" FIELD("unsigned short common_type", 0, 2) \
		FIELD("unsigned char common_flags", 2, 1)                                  \
			FIELD("unsigned char common_preempt_count", 3, 1)                  \
				FIELD("int common_pid", 4, 4) "\n" fields "\nprint fmt: \"\"\n"

/* clang-format off */
static const char *const events[] = {
	EVENT("function", 1, FIELD("long ip", 8, 8) FIELD("long parent_ip", 16, 8)),
	EVENT("funcgraph_entry", 2, FIELD("long func", 8, 8) FIELD("int depth", 16, 4)
	      FIELD("long args[]", 24, 0)),
	EVENT("funcgraph_exit", 3, FIELD("long func", 8, 8) FIELD("int depth", 16, 4)
	      FIELD("u64 calltime", 24, 8) FIELD("u64 rettime", 32, 8) FIELD("long retval", 40, 8)),
	EVENT("kernel_stack", 4, FIELD("int size", 8, 4) FIELD("long caller[8]", 16, 64)),
	EVENT("sched_switch", 5, FIELD("char prev_comm[16]", 8, 16)
	      FIELD("char next_comm[16]", 24, 16) FIELD("int next_pid", 40, 4)),
	EVENT("task_newtask", 6, FIELD("int pid", 8, 4) FIELD("char comm[16]", 12, 16)
	      FIELD("long clone_flags", 32, 8)),
	EVENT("sched_process_exec", 7, FIELD("int old_pid", 8, 4)),
	EVENT("sched_process_exit", 8, FIELD("int pid", 8, 4)),
	EVENT("sched_wakeup", 9, FIELD("int pid", 8, 4)),
};
/* clang-format on */

struct pages {
	const uint8_t *data;
	size_t size, next[CPUS];
	void *lent[CPUS];
};

/* Each is a copy of its own, so that a read beyond it is caught. */
static const void *next_page(void *data, unsigned int cpu, size_t *size)
{
	struct pages *pages = data;
	size_t offset = (pages->next[cpu]++ * CPUS + cpu) * SUBBUFFER_BYTES;

	g_clear_pointer(&pages->lent[cpu], g_free);
	if (offset >= pages->size)
		return NULL;
	*size = MIN(pages->size - offset, SUBBUFFER_BYTES);
	pages->lent[cpu] = g_memdup2(pages->data + offset, *size);
	return pages->lent[cpu];
}

static char *label(void *data G_GNUC_UNUSED, uint64_t function)
{
	return g_strdup_printf("f%" PRIx64, function);
}

/* One for each byte order and size of a long, kept because parsing them would take most of the time. */
static struct tep_handle *formats_of(unsigned int machine)
{
	static struct tep_handle *made[4];

	if (made[machine])
		return made[machine];
	made[machine] = tep_alloc();
	tep_set_long_size(made[machine], machine & 1 ? 4 : 8);
	tep_set_file_bigendian(made[machine], machine & 2 ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
	for (size_t i = 0; i < G_N_ELEMENTS(events); i++)
		g_assert_cmpint(tep_parse_event(made[machine], events[i], strlen(events[i]),
						i < 4 ? "ftrace" : "sched"),
				==, 0);
	return made[machine];
}

static void decode(const struct spec *spec, uint8_t machine, struct pages *pages)
{
	char *pairs[] = { "sched_wakeup.pid,sched_switch.next_pid", NULL };
	g_autoptr(snapshot_t) snapshot = snapshot_new(spec);
	g_autoptr(assembler_t) assembler = assembler_new(
		&(struct assembler_setup){ spec, spec->functions, pairs, .labeller = { label } });
	g_autoptr(decoder_t) decoder =
		decoder_new(formats_of(machine & 3), assembler, spec, pairs, NULL, NULL);
	g_autoptr(merger_t) merger = NULL;

	g_assert_nonnull(decoder);
	merger = merger_new(&(struct merger_setup){ decoder, CPUS, next_page, pages, machine & 4 });
	while (!merger_run(merger, UINT64_MAX, SUBBUFFER_BYTES))
		;
	assembler_flush(assembler, UINT64_MAX);
	assembler_report(assembler, snapshot, 1, &(struct health){});
	fuzz_use(snapshot);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(spec_t) spec = size > 2 ? fuzz_spec(data[0]) : NULL;
	struct pages pages = { spec ? data + 2 : NULL, size - 2 };

	if (spec)
		decode(spec, data[1], &pages);
	for (unsigned int cpu = 0; cpu < CPUS; cpu++)
		g_free(pages.lent[cpu]);
	return 0;
}
