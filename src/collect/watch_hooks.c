/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collect/watch_hooks.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>
#include <watch.skel.h>

#include "kernel/link.h"

#define KEPT_BYTES (1 << 19)

/* The members of one group of the plan, and their loaded object. */
struct group {
	struct watch_bpf *object;
	struct bpf_program *ends[2]; /* the begin and the end */
	const struct member *first;
	GArray *numbers; /* uint64_t: the places of its members in the plan, and their cookies */
};

/* Hard interrupts that are not a device's have events of their own on x86. */
static const char *const interrupts[] = { "irq_handler", "softirq",	  "local_timer",
					  "reschedule",	 "call_function", "call_function_single",
					  "irq_work" };

static void group_free(void *data)
{
	struct group *group = data;

	watch_bpf__destroy(group->object);
	g_array_unref(group->numbers);
	g_free(group);
}

static struct group *group_for(struct hooks *hooks, const struct member *member)
{
	struct group *group;

	if (member->group < hooks->groups->len)
		return hooks->groups->pdata[member->group];
	group = g_new0(struct group, 1);
	group->first = member;
	group->numbers = g_array_new(false, false, sizeof(uint64_t));
	g_ptr_array_add(hooks->groups, group);
	return group;
}

/* Whether the programs that are compiled without any feature will do. */
static bool is_plain(const struct plan *plan)
{
	const struct watch_config *config = &plan->config;

	return !plan->by && !plan->spec->where && !config->keeps && !config->waits &&
	       !config->linear_rows && !config->shared && !(plan->pair && plan->pair->begin.field);
}

static void choose_programs(const struct plan *plan, struct group *group)
{
	typeof(group->object->progs) *all = &group->object->progs;
	bool plain = is_plain(plan);
	struct bpf_program *raw_begin = plain ? all->plain_event_begin : all->raw_event_begin;
	struct bpf_program *raw_end = plain ? all->plain_event_end : all->raw_event_end;
	struct bpf_program *const by_mechanism[][2] = {
		[MECHANISM_FENTRY] = { plain ? all->plain_begin : all->trampoline_begin,
				       plain ? all->plain_end : all->trampoline_end },
		[MECHANISM_MULTI] = { all->multi_begin, all->multi_end },
		[MECHANISM_SESSION] = { all->session, all->session },
		[MECHANISM_KPROBE] = { all->probe_begin, all->probe_end },
		[MECHANISM_UPROBE] = { all->probe_begin, all->probe_end },
		[MECHANISM_EVENTS] = { plan->raw[0] ? raw_begin : all->event_begin,
				       plan->raw[1] ? raw_end : all->event_end },
		[MECHANISM_RUNQUEUE] = { all->queue_wakeup, all->queue_run },
	};
	enum mechanism mechanism = group->first->mechanism;

	for (int side = 0; side < 2; side++) {
		group->ends[side] = by_mechanism[mechanism][side];
		bpf_program__set_autoload(group->ends[side], true);
		if (mechanism == MECHANISM_FENTRY)
			bpf_program__set_attach_target(group->ends[side], 0, group->first->name);
		if (mechanism == MECHANISM_SESSION)
			bpf_program__set_expected_attach_type(group->ends[side],
							      plan->links.kprobe_session);
		if (mechanism == MECHANISM_MULTI)
			link_prepare_multi(group->ends[side], side ? plan->links.fexit_multi :
								     plan->links.fentry_multi);
	}
	bpf_program__set_autoload(all->queue_wakeup_new, mechanism == MECHANISM_RUNQUEUE);
	bpf_program__set_autoload(all->queue_leave, mechanism == MECHANISM_RUNQUEUE);
}

/* The first object makes the maps, and runs the programs that serve the watch as a whole. */
static void prepare_first(const struct plan *plan, struct watch_bpf *object)
{
	const struct watch_config *config = &plan->config;
	bool follows_tasks = config->waits || (plan->pair && !plan->pair->begin.field);

	bpf_map__set_value_size(object->maps.rows, plan_row_size(plan));
	bpf_map__set_max_entries(object->maps.rows, config->parts * config->lanes);
	if (config->keeps)
		bpf_map__set_max_entries(object->maps.kept_calls, KEPT_BYTES);
	if (config->waits) {
		bpf_map__set_max_entries(object->maps.waiters, WATCH_SPILL);
		bpf_map__set_max_entries(object->maps.stacks, WATCH_STACKS);
		bpf_map__set_max_entries(object->maps.blockages, 3 * (WATCH_STACKS + 2));
	}
	bpf_program__set_autoload(object->progs.waits_switch, config->waits);
	bpf_program__set_autoload(object->progs.waits_wakeup, config->waits);
	bpf_program__set_autoload(object->progs.waits_interrupt, config->waits);
	bpf_program__set_autoload(object->progs.waits_resume, config->waits);
	bpf_program__set_autoload(object->progs.task_exit, follows_tasks);
	bpf_program__set_autoload(object->progs.task_free, follows_tasks);
}

static void share_maps(struct watch_bpf *object, const struct watch_bpf *first)
{
	struct bpf_map *map, *original = NULL;

	bpf_object__for_each_map(map, object->obj) {
		original = bpf_object__next_map(first->obj, original);
		if (map != object->maps.rodata)
			bpf_map__reuse_fd(map, bpf_map__fd(original));
	}
}

static size_t rows_size(const struct plan *plan)
{
	return plan_row_size(plan) * plan->config.parts * plan->config.lanes;
}

static bool map_memory(struct hooks *hooks, const struct watch_bpf *object)
{
	char *rows = mmap(NULL, rows_size(hooks->plan), PROT_READ | PROT_WRITE, MAP_SHARED,
			  bpf_map__fd(object->maps.rows), 0);

	hooks->rows = rows == MAP_FAILED ? NULL : rows;
	hooks->state = &object->bss->state;
	hooks->spill = bpf_map__fd(object->maps.spill);
	hooks->stacks = bpf_map__fd(object->maps.stacks);
	hooks->blockages = bpf_map__fd(object->maps.blockages);
	hooks->kept_calls = bpf_map__fd(object->maps.kept_calls);
	return hooks->rows;
}

static bool load(struct hooks *hooks, struct group *group, const struct gate *gate)
{
	const struct group *first = hooks->groups->pdata[0];
	struct watch_bpf *object = watch_bpf__open();

	group->object = object;
	if (!object)
		return false;
	object->rodata->config = hooks->plan->config;
	object->rodata->config.function = g_array_index(group->numbers, uint64_t, 0);
	object->rodata->site = group->first->site;
	choose_programs(hooks->plan, group);
	if (group == first)
		prepare_first(hooks->plan, object);
	else
		share_maps(object, first->object);
	gate_configure(gate, &object->rodata->gate, object->maps.gate_tasks);
	return watch_bpf__load(object) == 0 && (group != first || map_memory(hooks, object));
}

static bool hold(struct hooks *hooks, int link)
{
	if (link >= 0)
		g_array_append_val(hooks->links, link);
	return link >= 0;
}

static void detach_down_to(struct hooks *hooks, unsigned int count)
{
	int code = errno;

	while (hooks->links->len > count) {
		close(g_array_index(hooks->links, int, hooks->links->len - 1));
		g_array_set_size(hooks->links, hooks->links->len - 1);
	}
	errno = code;
}

/* A uprobe for one process spares all others the trap, but cannot follow its children. */
static pid_t only_process(const struct spec *spec)
{
	return spec->no_inherit && spec->pids->len == 1 && !spec->tids->len ?
		       (pid_t)g_array_index(spec->pids, uint32_t, 0) :
		       -1;
}

static int link_member(const struct plan *plan, const struct group *group, uint64_t number,
		       int side)
{
	const struct member *member = plan->members->pdata[number];
	const struct bpf_program *program = group->ends[side];

	switch (member->mechanism) {
	case MECHANISM_KPROBE:
		return link_create_kprobe(program, member->address ? NULL : member->name,
					  member->address, side, number);
	case MECHANISM_UPROBE:
		return link_create_uprobe(program, plan->path, member->address,
					  only_process(plan->spec), side, number);
	case MECHANISM_EVENTS:
		return plan->raw[side] ? link_create_raw(program, plan->events[side]->name) :
					 link_create_event(program, plan->events[side]->id);
	default:
		return link_create_raw(program, NULL);
	}
}

static int link_group(const struct plan *plan, const struct group *group, int side)
{
	const uint64_t *numbers = (uint64_t *)group->numbers->data;
	unsigned int count = group->numbers->len;
	g_autofree uint32_t *ids = g_new(uint32_t, count);
	g_autofree uint64_t *addresses = g_new(uint64_t, count);
	g_autofree const char **names = g_new(const char *, count);

	for (unsigned int i = 0; i < count; i++) {
		const struct member *member = plan->members->pdata[numbers[i]];

		ids[i] = addresses[i] = member->address;
		names[i] = member->name;
	}
	if (group->first->mechanism == MECHANISM_MULTI)
		return link_create_multi(group->ends[side], ids, numbers, count);
	return link_create_session(group->ends[side], group->first->address ? NULL : names,
				   addresses, numbers, count);
}

/* The end comes first, so that no call begins whose end would be missed. */
static bool attach_members(struct hooks *hooks, const struct group *group, bool may_skip)
{
	enum mechanism mechanism = group->first->mechanism;

	if (mechanism == MECHANISM_SESSION || mechanism == MECHANISM_MULTI)
		progress_take(hooks->progress, group->numbers->len, NULL);
	if (mechanism == MECHANISM_SESSION)
		return hold(hooks, link_group(hooks->plan, group, 0));
	if (mechanism == MECHANISM_MULTI)
		return hold(hooks, link_group(hooks->plan, group, 1)) &&
		       hold(hooks, link_group(hooks->plan, group, 0));
	for (unsigned int i = 0; i < group->numbers->len && progress_take(hooks->progress, 1, NULL);
	     i++) {
		uint64_t number = g_array_index(group->numbers, uint64_t, i);
		unsigned int before = hooks->links->len;

		if (hold(hooks, link_member(hooks->plan, group, number, 1)) &&
		    hold(hooks, link_member(hooks->plan, group, number, 0)))
			continue;
		detach_down_to(hooks, before);
		if (!may_skip || errno == EPERM || errno == EACCES)
			return false;
		plan_skip(hooks->plan,
			  ((struct member *)hooks->plan->members->pdata[number])->label,
			  _("the kernel refuses a probe there"));
	}
	return true;
}

static bool attach_companions(struct hooks *hooks, const struct watch_bpf *object)
{
	const typeof(object->progs) *all = &object->progs;
	const struct bpf_program *fixed[] = { all->waits_switch, all->waits_wakeup,
					      all->task_exit,	 all->task_free,
					      all->queue_leave,	 all->queue_wakeup_new };

	for (size_t i = 0; i < G_N_ELEMENTS(fixed); i++)
		if (bpf_program__autoload(fixed[i]) &&
		    !hold(hooks, link_create_raw(fixed[i], NULL)))
			return false;
	for (size_t i = 0; hooks->plan->config.waits && i < G_N_ELEMENTS(interrupts); i++) {
		g_autofree char *entry = g_strconcat(interrupts[i], "_entry", NULL);
		g_autofree char *exit = g_strconcat(interrupts[i], "_exit", NULL);

		if (hold(hooks, link_create_raw(all->waits_resume, exit)))
			hold(hooks, link_create_raw(all->waits_interrupt, entry));
	}
	return true;
}

static bool refuse(const struct plan *plan, GError **error)
{
	int code = errno;
	g_autofree char *action = g_strdup_printf(_("hook %s with BPF"), plan->name);

	/* The verifier rejects with EACCES, which says nothing of rights. */
	return kernel_refusal(error, code == EACCES && !geteuid() ? EINVAL : code, action);
}

static bool attach(struct hooks *hooks, bool may_skip, GError **error)
{
	unsigned int companions = 0;

	for (unsigned int i = 0; i < hooks->groups->len; i++) {
		const struct group *group = hooks->groups->pdata[i];

		if (!i && !attach_companions(hooks, group->object))
			return refuse(hooks->plan, error);
		companions = i ? companions : hooks->links->len;
		if (!attach_members(hooks, group, may_skip))
			return refuse(hooks->plan, error);
		if (!progress_take(hooks->progress, 0, error))
			return false;
	}
	return !hooks->groups->len || hooks->links->len > companions ||
	       fail(error, ERROR_UNSUPPORTED, _("BPF cannot hook %s"), hooks->plan->skipped[0]);
}

bool hooks_attach(struct hooks *hooks, GError **error)
{
	return attach(hooks, !hooks->plan->pair, error);
}

void hooks_detach(struct hooks *hooks)
{
	detach_down_to(hooks, 0);
}

struct hooks *hooks_open(struct plan *plan, const struct gate *gate, bool last_resort,
			 struct progress *progress, GError **error)
{
	g_autoptr(hooks_t) hooks = g_new0(struct hooks, 1);

	hooks->plan = plan;
	hooks->progress = progress;
	hooks->groups = g_ptr_array_new_with_free_func(group_free);
	hooks->links = g_array_new(false, false, sizeof(int));
	for (uint64_t i = 0; i < plan->members->len; i++)
		g_array_append_val(group_for(hooks, plan->members->pdata[i])->numbers, i);
	progress_expect(progress, hooks->groups->len + plan->members->len);
	for (unsigned int i = 0; i < hooks->groups->len; i++) {
		struct group *group = hooks->groups->pdata[i];

		if (!progress_take(progress, 1, error))
			return NULL;
		if (load(hooks, group, gate))
			continue;
		if (!last_resort || hooks->groups->len == 1 || errno == EPERM ||
		    group->first->mechanism != MECHANISM_FENTRY) {
			refuse(plan, error);
			return NULL;
		}
		plan_skip(plan, group->first->label, _("the kernel refuses a probe there"));
		g_ptr_array_remove_index(hooks->groups, i--);
	}
	if (!attach(hooks, (last_resort || plan->path) && !plan->pair, error))
		return NULL;
	hooks->progress = NULL;
	return g_steal_pointer(&hooks);
}

void hooks_close(struct hooks *hooks)
{
	if (!hooks)
		return;
	hooks_detach(hooks);
	if (hooks->rows)
		munmap(hooks->rows, rows_size(hooks->plan));
	g_ptr_array_unref(hooks->groups);
	g_array_unref(hooks->links);
	g_free(hooks);
}

void hooks_misses(const struct hooks *hooks, uint64_t misses[2])
{
	misses[0] = misses[1] = 0;
	for (unsigned int i = 0; i < hooks->groups->len; i++) {
		const struct group *group = hooks->groups->pdata[i];

		misses[0] += link_program_misses(group->ends[0]);
		if (group->ends[1] != group->ends[0])
			misses[1] += link_program_misses(group->ends[1]);
	}
}
