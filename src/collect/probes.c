/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collect/probes.h"

#include <errno.h>
#include <graph.skel.h>
#include <graph_early.skel.h>
#include <sys/mman.h>

#define RING_SIZE (32 << 20)
#define RING_MIN_SIZE (1 << 16)
#define RING_MAX_SIZE (1 << 30)

static const char *const pointees[] = {
	[STRING_CHARS] = "char",       [STRING_FILENAME] = "struct filename",
	[STRING_QSTR] = "struct qstr", [STRING_DENTRY] = "struct dentry",
	[STRING_PATH] = "struct path", [STRING_FILE] = "struct file",
};

/* Most `char *` that are not text are buffers, which hold nothing yet when the call begins. */
static bool is_buffer(const char *name)
{
	static const char *const names[] = {
		"page", "to", "dst", "dest", "data", "p", "ptr", NULL
	};

	return strstr(name, "buf") || g_strv_contains(names, name);
}

struct graph_role probes_find_strings(const struct prototype *prototype)
{
	struct graph_role role = { 0 };
	unsigned int found = 0;

	for (unsigned int i = 0; prototype && i < prototype->count && found < GRAPH_STRINGS; i++) {
		const struct parameter *parameter = &prototype->parameters[i];

		for (size_t kind = STRING_CHARS; kind < G_N_ELEMENTS(pointees); kind++) {
			if (g_strcmp0(parameter->type.pointee, pointees[kind]) != 0 ||
			    (kind == STRING_CHARS && is_buffer(parameter->name)))
				continue;
			role.strings[found].kind = kind;
			role.strings[found++].argument = i;
		}
	}
	return role;
}

static size_t power_of_two(size_t least)
{
	return least > 1 ? (size_t)1 << g_bit_storage(least - 1) : 1;
}

static size_t sums_size(const struct probes *probes)
{
	return (probes->config.row_mask + 1) * GRAPH_NODES * sizeof(struct graph_sum);
}

static struct bpf_map *find_map(const struct probes *probes, const char *name)
{
	return bpf_object__find_map_by_name(probes->object, name);
}

static void configure(struct probes *probes, const struct probes_setup *setup)
{
	const struct spec *spec = setup->spec;
	size_t cpus = MAX(libbpf_num_possible_cpus(), 1);
	size_t ring = spec->buffer_size ? power_of_two(spec->buffer_size * cpus) : RING_SIZE;
	struct graph_bpf__rodata constants = { 0 };

	ring = CLAMP(ring, RING_MIN_SIZE, RING_MAX_SIZE);
	probes->config = (struct graph_config){
		.row_mask = MIN(power_of_two(cpus), GRAPH_MAX_ROWS) - 1,
		.wake_at = ring / 8,
		.events = setup->events,
		.annotates = setup->annotates,
		/* x86 has this member only when it unwinds by frame pointers. */
		.unwinds = !types_has_member(probes->types, "unwind_state", "orig_sp"),
		.anywhere = !spec->roots,
		.arguments = spec->args,
		.results = spec_needs_results(spec),
		.callers = spec->retaddr,
	};
	gate_configure(probes->gate, &constants.gate, find_map(probes, "gate_tasks"));
	bpf_map__set_initial_value(find_map(probes, ".rodata"), &constants, sizeof(constants));
	bpf_map__set_initial_value(find_map(probes, ".rodata.config"), &probes->config,
				   sizeof(probes->config));
	if (setup->events)
		bpf_map__set_max_entries(find_map(probes, "events"), ring);
	else
		bpf_map__set_max_entries(find_map(probes, "sums"),
					 sums_size(probes) / sizeof(struct graph_sum));
	bpf_program__set_autoload(bpf_object__find_program_by_name(probes->object, "graph_switch"),
				  setup->switches);
}

static void *share(const struct probes *probes, const char *map, size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED,
			    bpf_map__fd(find_map(probes, map)), 0);

	return memory == MAP_FAILED ? NULL : memory;
}

static struct bpf_link *attach(const struct probes *probes, const char *program)
{
	return bpf_program__attach(bpf_object__find_program_by_name(probes->object, program));
}

static bool load(struct probes *probes, const struct probes_setup *setup, GError **error)
{
	size_t size;
	const void *image = link_find_kinds(probes->types).session_takes_context ?
				    graph_bpf__elf_bytes(&size) :
				    graph_early_bpf__elf_bytes(&size);

	probes->object = bpf_object__open_mem(image, size, NULL);
	if (!probes->object)
		return kernel_refusal(error, errno, _("load BPF programs"));
	configure(probes, setup);
	if (!hookset_prepare(probes->hookset, probes->object, error))
		return false;
	if (bpf_object__load(probes->object) ||
	    !(probes->state = share(probes, ".bss", sizeof(*probes->state))) ||
	    (!setup->events && !(probes->sums = share(probes, "sums", sums_size(probes)))) ||
	    !(probes->tracepoints[0] = attach(probes, "graph_free")) ||
	    (setup->switches && !(probes->tracepoints[1] = attach(probes, "graph_switch"))))
		return kernel_refusal(error, errno, _("load BPF programs"));
	probes_free_slots(probes);
	return true;
}

struct probes *probes_open(const struct probes_setup *setup, GError **error)
{
	struct types *types = kernel_types(setup->kernel, error);
	struct probes *probes;

	if (!types)
		return NULL;
	probes = g_new0(struct probes, 1);
	probes->kernel = setup->kernel;
	probes->types = types;
	probes->hookset = hookset_new(setup->kernel, types);
	probes->symbols = kernel_symbols(setup->kernel, error);
	if (probes->symbols && symbols_need_addresses(probes->symbols, error))
		probes->gate = gate_open(setup->spec, &setup->launch, error);
	if (probes->gate && load(probes, setup, error))
		return probes;
	probes_close(probes);
	return NULL;
}

void probes_close(struct probes *probes)
{
	hookset_free(probes->hookset);
	for (size_t i = 0; i < G_N_ELEMENTS(probes->tracepoints); i++)
		bpf_link__destroy(probes->tracepoints[i]);
	if (probes->state)
		munmap(probes->state, sizeof(*probes->state));
	if (probes->sums)
		munmap(probes->sums, sums_size(probes));
	bpf_object__close(probes->object);
	gate_close(probes->gate);
	types_unref(probes->types);
	symbols_unref(probes->symbols);
	g_free(probes);
}

void probes_free_slots(struct probes *probes)
{
	struct graph_state *state = probes->state;

	for (struct graph_slot *slot = state->slots; slot < state->slots + GRAPH_SLOTS; slot++) {
		state->unmatched += slot->owner != 0;
		*slot = (struct graph_slot){ .position = PARENT_OUTSIDE };
	}
}

struct casting {
	struct probes *probes;
	bool roots;
};

static void give_role(void *data, const struct function *function, uint64_t address)
{
	const struct casting *casting = data;
	struct probes *probes = casting->probes;
	struct prototype *prototype =
		probes->config.arguments ?
			types_prototype(probes->types, function->name, function->module) :
			NULL;
	struct graph_role role = probes_find_strings(prototype);
	uint32_t key = address;

	role.root = casting->roots;
	if (role.root || role.strings[0].kind)
		bpf_map__update_elem(find_map(probes, "roles"), &key, sizeof(key), &role,
				     sizeof(role), BPF_NOEXIST);
	g_clear_pointer(&prototype, prototype_free);
}

unsigned int probes_hook(struct probes *probes, const GPtrArray *functions, bool roots,
			 enum hook_choice choice, struct progress *progress)
{
	if (roots || probes->config.arguments)
		functions_find_addresses(probes->symbols, functions, give_role,
					 &(struct casting){ probes, roots });
	return hookset_add(probes->hookset, probes->symbols, functions, choice, progress);
}

bool probes_need(struct probes *probes, unsigned int hooked, GError **error)
{
	struct health health = { 0 };

	if (hooked)
		return true;
	hookset_report(probes->hookset, &health);
	error_set(error, ERROR_UNSUPPORTED, _("BPF cannot hook %s"),
		  health.skipped ? health.skipped[0] : _("these functions"));
	health_clear(&health);
	return false;
}
