/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "kernel/gate.h"

#include <errno.h>
#include <follow.skel.h>
#include <sys/mman.h>
#include <unistd.h>

#include "kernel/kernel.h"

#define LISTING_ROUNDS 8
#define NOBODY UINT32_MAX

struct gate {
	struct gate_config config;
	struct follow_bpf *follow; /* NULL unless tasks are listed */
};

static bool set_cpus(struct gate_config *config, const GArray *cpus, GError **error)
{
	int count = MIN(libbpf_num_possible_cpus(), GATE_CPU_WORDS * 64);

	for (unsigned int i = 0; i < cpus->len; i++) {
		uint32_t cpu = g_array_index(cpus, uint32_t, i);

		if ((int)cpu >= count)
			return fail(error, ERROR_FAILED, _("there is no CPU %u; the last is %d"),
				    cpu, count - 1);
		config->cpus[cpu / 64] |= UINT64_C(1) << cpu % 64;
		config->by_cpu = true;
	}
	return true;
}

/* Returns whether any of them was new. */
static bool admit(uint64_t *words, const GArray *tids)
{
	bool grew = false;

	for (unsigned int i = 0; i < tids->len; i++) {
		uint32_t tid = g_array_index(tids, uint32_t, i);
		uint64_t bit = UINT64_C(1) << tid % 64;

		grew |= !(__atomic_fetch_or(&words[tid / 64], bit, __ATOMIC_RELAXED) & bit);
	}
	return grew;
}

/* A thread that is not yet listed may start another meanwhile, so list until nothing is new. */
static bool list_tasks(struct gate *gate, const struct spec *spec, const struct launch *launch,
		       GError **error)
{
	size_t size = GATE_TASK_WORDS * sizeof(uint64_t);
	uint64_t *words = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED,
			       bpf_map__fd(gate->follow->maps.gate_tasks), 0);
	bool grew = true, listed = false;

	if (words == MAP_FAILED)
		return kernel_refusal(error, errno, _("map BPF memory"));
	for (unsigned int round = 0; grew && round < LISTING_ROUNDS; round++) {
		g_autoptr(GArray) tids = tasks_list(spec, launch, round ? NULL : error);

		if (!tids)
			break;
		listed = true;
		if (launch->held && spec_targets_command(spec) && tids->len) {
			gate->follow->bss->awaited = g_array_index(tids, uint32_t, 0);
			break;
		}
		grew = admit(words, tids);
	}
	munmap(words, size);
	return listed;
}

static bool follow(struct gate *gate, const struct spec *spec, GError **error)
{
	gate->config.by_task = true;
	gate->follow = follow_bpf__open();
	if (gate->follow) {
		gate->follow->rodata->follow_children = !spec->no_inherit;
		gate->follow->rodata->follow_threads = !spec->no_inherit || !spec->tids->len;
		bpf_map__set_max_entries(gate->follow->maps.gate_tasks, GATE_TASK_WORDS);
	}
	if (!gate->follow || follow_bpf__load(gate->follow) || follow_bpf__attach(gate->follow))
		return kernel_refusal(error, errno, _("load BPF programs"));
	return true;
}

struct gate *gate_open(const struct spec *spec, const struct launch *launch, GError **error)
{
	g_autoptr(gate_t) gate = g_new0(struct gate, 1);
	g_autoptr(GArray) own = tasks_of_process(getpid(), error);

	if (!own || !set_cpus(&gate->config, spec->cpus, error))
		return NULL;
	gate->config.self = g_array_index(own, uint32_t, 0);
	if (spec->comm) /* cut as the kernel cuts it */
		g_strlcpy((char *)gate->config.comm, spec->comm, sizeof(gate->config.comm));
	if (spec->cgroup) {
		gate->config.cgroup = tasks_cgroup_id(spec->cgroup, error);
		if (!gate->config.cgroup)
			return NULL;
	}
	if (tasks_are_listed(spec) &&
	    (!follow(gate, spec, error) || !list_tasks(gate, spec, launch, error)))
		return NULL;
	return g_steal_pointer(&gate);
}

void gate_close(struct gate *gate)
{
	if (gate)
		follow_bpf__destroy(gate->follow);
	g_free(gate);
}

void gate_configure(const struct gate *gate, struct gate_config *config, struct bpf_map *tasks)
{
	*config = gate ? gate->config : (struct gate_config){ .self = NOBODY };
	config->narrow = config->by_task || config->by_cpu || config->cgroup || config->comm[0];
	if (gate && gate->follow)
		bpf_map__reuse_fd(tasks, bpf_map__fd(gate->follow->maps.gate_tasks));
}
