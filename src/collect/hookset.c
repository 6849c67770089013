/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collect/hookset.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <unistd.h>

#include "collect/calibration.h"
#include "model/pattern.h"
#include "model/text.h"

#define MOST_SINGLE_LINKS 192

enum kind { KIND_MULTI, KIND_PROBE, KIND_SINGLE, KINDS };
static const char *const kind_names[KINDS] = { "fsession.multi", "kprobe.session", "fentry" };

struct hook {
	int link;
	int program; /* a copy for this function alone, or -1 */
	enum kind kind;
};

struct target {
	const struct function *function;
	uint64_t place; /* a BTF id, or an address */
};

struct hookset {
	struct kernel *kernel;
	struct types *types;
	struct link_kinds kinds;
	struct bpf_program *multi, *probe, *entry, *exit;
	GMutex lock; /* for all that follows */
	GArray *hooks;
	GStrv skipped;
	bool used[KINDS];
	unsigned int singles;
};

bool hookset_suits(const struct link_kinds *kinds, struct types *types, const GPtrArray *functions)
{
	unsigned int singles = 0;

	for (unsigned int i = 0; i < functions->len && singles <= HOOKSET_FEW; i++) {
		const struct function *function = functions->pdata[i];

		if (!link_trampoline_id(types, function) || function_denial(function->name))
			return false;
		singles += kinds->fsession_multi < 0 || function->module;
	}
	return singles <= HOOKSET_FEW;
}

struct hookset *hookset_new(struct kernel *kernel, struct types *types)
{
	struct hookset *hookset = g_new0(struct hookset, 1);

	hookset->kernel = kernel;
	hookset->types = types_ref(types);
	hookset->kinds = link_find_kinds(types);
	hookset->hooks = g_array_new(false, false, sizeof(struct hook));
	g_mutex_init(&hookset->lock);
	return hookset;
}

bool hookset_prepare(struct hookset *hookset, struct bpf_object *object, GError **error)
{
	g_autoptr(functions_t) functions = kernel_functions(hookset->kernel, error);
	g_autoptr(GPtrArray) model =
		functions ? functions_match(functions, CALIBRATION_PATTERN, error) : NULL;
	const char *name = model ? ((const struct function *)model->pdata[0])->name : NULL;

	if (!model)
		return false;
	hookset->multi = bpf_object__find_program_by_name(object, "graph_multi");
	hookset->probe = bpf_object__find_program_by_name(object, "graph_probe");
	hookset->entry = bpf_object__find_program_by_name(object, "graph_entry");
	hookset->exit = bpf_object__find_program_by_name(object, "graph_exit");
	bpf_program__set_autoload(hookset->multi, false);
	if (hookset->kinds.fsession_multi >= 0)
		link_prepare_multi(hookset->multi, hookset->kinds.fsession_multi);
	bpf_program__set_autoload(hookset->probe, hookset->kinds.kprobe_session >= 0);
	bpf_program__set_expected_attach_type(hookset->probe, hookset->kinds.kprobe_session);
	/* These two are loaded only so that libbpf completes them; their copies are attached. */
	return (!bpf_program__set_attach_target(hookset->entry, 0, name) &&
		!bpf_program__set_attach_target(hookset->exit, 0, name)) ||
	       kernel_refusal(error, errno, _("load BPF programs"));
}

static void skip(struct hookset *hookset, const struct function *function, const char *why)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&hookset->lock);
	g_autofree char *label = function_label(function->name, function->module);
	g_autofree char *text = g_strdup_printf("%s: %s", label, why);

	list_add(&hookset->skipped, text);
}

static void keep(struct hookset *hookset, struct hook hook)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&hookset->lock);

	g_array_append_val(hookset->hooks, hook);
	hookset->used[hook.kind] = true;
}

static int link_by_ids(const struct hookset *hookset, const struct target *targets, uint32_t count)
{
	g_autofree uint32_t *ids = g_new(uint32_t, count);

	for (uint32_t i = 0; i < count; i++)
		ids[i] = targets[i].place;
	return link_create_multi(hookset->multi, ids, NULL, count);
}

/* libbpf 1.1 passes no addresses for an attach type that it does not know. */
static int link_by_addresses(const struct hookset *hookset, const struct target *targets,
			     uint32_t count)
{
	g_autofree uint64_t *addresses = g_new(uint64_t, count);

	for (uint32_t i = 0; i < count; i++)
		addresses[i] = targets[i].place;
	return link_create_session(hookset->probe, NULL, addresses, NULL, count);
}

/* One function that the kernel refuses fails the whole link, so a failed set is halved. */
static unsigned int link_set(struct hookset *hookset, enum kind kind, const struct target *targets,
			     uint32_t count)
{
	int link = !count ? -1 :
			    (kind == KIND_MULTI ? link_by_ids : link_by_addresses)(hookset, targets,
										   count);

	if (link >= 0) {
		keep(hookset, (struct hook){ link, -1, kind });
		return count;
	}
	if (count == 1)
		skip(hookset, targets->function, _("the kernel refuses a BPF hook on it"));
	if (count <= 1)
		return 0;
	return link_set(hookset, kind, targets, count / 2) +
	       link_set(hookset, kind, targets + count / 2, count - count / 2);
}

static int open_module_btf(const char *module)
{
	for (uint32_t id = 0; bpf_btf_get_next_id(id, &id) == 0;) {
		char name[64] = "";
		struct bpf_btf_info info = { .name = (uintptr_t)name, .name_len = sizeof(name) };
		uint32_t length = sizeof(info);
		int fd = bpf_btf_get_fd_by_id(id);

		if (fd < 0)
			continue;
		if (!bpf_obj_get_info_by_fd(fd, &info, &length) && info.kernel_btf &&
		    g_str_equal(name, module))
			return fd;
		close(fd);
	}
	return -1;
}

static bool link_copy(struct hookset *hookset, const struct bpf_program *model,
		      const struct target *target)
{
	int btf = target->function->module ? open_module_btf(target->function->module) : 0;
	struct bpf_prog_load_opts options = {
		.sz = sizeof(options),
		.expected_attach_type = bpf_program__expected_attach_type(model),
		.attach_btf_id = target->place,
		.attach_btf_obj_fd = btf,
	};
	struct hook hook = { -1, -1, KIND_SINGLE };

	if (btf >= 0)
		hook.program = bpf_prog_load(BPF_PROG_TYPE_TRACING, bpf_program__name(model), "GPL",
					     bpf_program__insns(model),
					     bpf_program__insn_cnt(model), &options);
	if (btf > 0)
		close(btf);
	if (hook.program >= 0)
		hook.link = bpf_raw_tracepoint_open(NULL, hook.program);
	if (hook.link >= 0)
		keep(hookset, hook);
	else if (hook.program >= 0)
		close(hook.program);
	return hook.link >= 0;
}

/* The exit comes first, since an entry without one would never leave its call. */
static bool link_single(struct hookset *hookset, const struct target *target,
			enum hook_choice choice)
{
	bool exit = choice != HOOK_ENTRY_ONLY, entry = choice != HOOK_EXIT_ONLY;
	const char *why = _("this kernel has no multi link, and hooks only so many one by one");

	if (hookset->singles < MOST_SINGLE_LINKS) {
		hookset->singles += exit + entry;
		if ((!exit || link_copy(hookset, hookset->exit, target)) &&
		    (!entry || link_copy(hookset, hookset->entry, target)))
			return true;
		why = _("the kernel refuses a BPF hook on it");
	}
	skip(hookset, target->function, why);
	return false;
}

static void add_target(void *targets, const struct function *function, uint64_t place)
{
	struct target target = { function, place };

	g_array_append_val((GArray *)targets, target);
}

static unsigned int link_probes(struct hookset *hookset, const struct symbols *symbols,
				const GPtrArray *functions)
{
	g_autoptr(GArray) targets = g_array_new(false, false, sizeof(struct target));

	if (hookset->kinds.kprobe_session >= 0) {
		functions_find_addresses(symbols, functions, add_target, targets);
		return link_set(hookset, KIND_PROBE, (struct target *)targets->data, targets->len);
	}
	for (unsigned int i = 0; i < functions->len; i++)
		skip(hookset, functions->pdata[i],
		     _("fentry cannot name it or describe its arguments, and this kernel has no kprobe.session"));
	return 0;
}

bool hookset_may_hook(const struct hookset *hookset, const struct function *function)
{
	return !function_denial(function->name) &&
	       (hookset->kinds.kprobe_session >= 0 || link_trampoline_id(hookset->types, function));
}

unsigned int hookset_add(struct hookset *hookset, const struct symbols *symbols,
			 const GPtrArray *functions, enum hook_choice choice,
			 struct progress *progress)
{
	g_autoptr(GArray) multi = g_array_new(false, false, sizeof(struct target));
	g_autoptr(GArray) singles = g_array_new(false, false, sizeof(struct target));
	g_autoptr(GPtrArray) probes = g_ptr_array_new();
	unsigned int hooked = 0;

	for (unsigned int i = 0; i < functions->len; i++) {
		const struct function *function = functions->pdata[i];
		const char *denial = function_denial(function->name);
		uint32_t id = link_trampoline_id(hookset->types, function);

		if (denial)
			skip(hookset, function, denial);
		else if (!id || (choice == HOOK_UNPREEMPTED && hookset->kinds.kprobe_session >= 0))
			g_ptr_array_add(probes, (void *)function);
		else
			add_target(hookset->kinds.fsession_multi >= 0 && !function->module ?
					   multi :
					   singles,
				   function, id);
	}
	progress_expect(progress, singles->len);
	for (unsigned int i = 0; i < singles->len && progress_take(progress, 1, NULL); i++) {
		const struct target *target = &g_array_index(singles, struct target, i);

		if (hookset->kinds.kprobe_session >= 0 &&
		    (choice == HOOK_AS_MANY || singles->len > HOOKSET_FEW))
			g_ptr_array_add(probes, (void *)target->function);
		else
			hooked += link_single(hookset, target, choice);
	}
	if (!progress_take(progress, 0, NULL))
		return hooked;
	return hooked + link_set(hookset, KIND_MULTI, (struct target *)multi->data, multi->len) +
	       link_probes(hookset, symbols, probes);
}

void hookset_detach(struct hookset *hookset)
{
	for (unsigned int i = hookset->hooks->len; i-- > 0;) {
		const struct hook *hook = &g_array_index(hookset->hooks, struct hook, i);

		close(hook->link);
		if (hook->program >= 0)
			close(hook->program);
	}
	g_array_set_size(hookset->hooks, 0);
	memset(hookset->used, 0, sizeof(hookset->used));
	hookset->singles = 0;
}

void hookset_free(struct hookset *hookset)
{
	hookset_detach(hookset);
	g_array_unref(hookset->hooks);
	g_strfreev(hookset->skipped);
	types_unref(hookset->types);
	g_mutex_clear(&hookset->lock);
	g_free(hookset);
}

static uint64_t count_missed(const struct hook *hook)
{
	/* bpf_link_info with its kprobe_multi member, which Debian 12's headers lack. */
	struct {
		uint32_t type, id, program, padding;
		uint64_t addresses;
		uint32_t count, flags;
		uint64_t missed;
	} link = { 0 };
	struct bpf_prog_info program = { 0 };

	if (hook->kind == KIND_PROBE)
		bpf_obj_get_info_by_fd(hook->link, &link, &(uint32_t){ sizeof(link) });
	if (hook->program >= 0)
		bpf_obj_get_info_by_fd(hook->program, &program, &(uint32_t){ sizeof(program) });
	return link.missed + program.recursion_misses;
}

void hookset_report(struct hookset *hookset, struct health *health)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&hookset->lock);
	g_autoptr(GString) engine = g_string_new(NULL);
	struct health own = { .skipped = hookset->skipped };

	for (enum kind kind = 0; kind < KINDS; kind++)
		if (hookset->used[kind])
			g_string_append_printf(engine, "%s%s", engine->len ? "+" : "",
					       kind_names[kind]);
	for (unsigned int i = 0; i < hookset->hooks->len; i++)
		own.lost += count_missed(&g_array_index(hookset->hooks, struct hook, i));
	if (hookset->used[KIND_MULTI])
		own.lost += link_program_misses(hookset->multi);
	if (hookset->used[KIND_PROBE])
		own.lost += link_program_misses(hookset->probe);
	own.engine = engine->str;
	health_merge(health, &own);
	if (own.lost)
		list_add(
			&health->notes,
			_("The kernel skips a hook that is already running on a CPU. It counts that in any task, so not all that is lost belonged here; --engine ftrace skips none."));
}
