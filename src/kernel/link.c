/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "kernel/link.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

static int attach_type(struct types *types, bool built, const char *name)
{
	return built ? types_enumerator(types, "bpf_attach_type", name) : -1;
}

/* The numbers are there even in a kernel built without the links, but these types are not. */
struct link_kinds link_find_kinds(struct types *types)
{
	struct prototype *cookie = types_prototype(types, "bpf_session_cookie", NULL);
	bool multi = types_has_member(types, "bpf_tracing_multi_link", "nodes") &&
		     types_trampoline_id(types, "update_ftrace_direct_add", NULL);
	bool probes = types_has_member(types, "bpf_kprobe_multi_link", "fp");
	struct link_kinds kinds = {
		.fentry_multi = attach_type(types, multi, "BPF_TRACE_FENTRY_MULTI"),
		.fexit_multi = attach_type(types, multi, "BPF_TRACE_FEXIT_MULTI"),
		.fsession_multi = attach_type(types, multi && cookie, "BPF_TRACE_FSESSION_MULTI"),
		.kprobe_session = attach_type(types, probes && cookie, "BPF_TRACE_KPROBE_SESSION"),
		.session_takes_context = cookie && cookie->count,
	};

	kinds.session_is_exact =
		kinds.kprobe_session >= 0 && !types_has_member(types, "fprobe", "rethook");
	prototype_free(cookie);
	return kinds;
}

bool link_has_session(const struct link_kinds *kinds)
{
	return kinds->fsession_multi >= 0 || kinds->kprobe_session >= 0;
}

/* A trampoline finds its function by name, and would silently take the first of several. */
uint32_t link_trampoline_id(struct types *types, const struct function *function)
{
	return function->ambiguous ? 0 :
				     types_trampoline_id(types, function->name, function->module);
}

void link_prepare_multi(struct bpf_program *program, int attach_type)
{
	bpf_program__set_type(program, BPF_PROG_TYPE_TRACING);
	bpf_program__set_expected_attach_type(program, attach_type);
	bpf_program__set_autoload(program, true);
}

int link_create_multi(const struct bpf_program *program, const uint32_t *ids,
		      const uint64_t *cookies, uint32_t count)
{
	/* link_create of union bpf_attr, with its tracing_multi member. */
	struct {
		uint32_t program, target, attach_type, flags;
		uint64_t ids, cookies;
		uint32_t count, padding;
	} request = {
		.program = bpf_program__fd(program),
		.attach_type = bpf_program__expected_attach_type(program),
		.ids = (uintptr_t)ids,
		.cookies = (uintptr_t)cookies,
		.count = count,
	};

	return syscall(SYS_bpf, BPF_LINK_CREATE, &request, sizeof(request));
}

int link_create_raw(const struct bpf_program *program, const char *tracepoint)
{
	int link = bpf_raw_tracepoint_open(tracepoint, bpf_program__fd(program));

	return MAX(link, -1);
}

/* The event is opened on one CPU, but its program runs on all. The link keeps the event alive. */
static int link_perf_event(const struct bpf_program *program, struct perf_event_attr *attributes,
			   pid_t pid, uint64_t cookie)
{
	LIBBPF_OPTS(bpf_link_create_opts, options, .perf_event.bpf_cookie = cookie);
	int event, link, code;

	attributes->size = sizeof(*attributes);
	event = syscall(SYS_perf_event_open, attributes, pid, pid < 0 ? 0 : -1, -1,
			PERF_FLAG_FD_CLOEXEC);
	if (event < 0)
		return -1;
	link = bpf_link_create(bpf_program__fd(program), event, BPF_PERF_EVENT, &options);
	code = errno;
	close(event);
	errno = code;
	return MAX(link, -1);
}

int link_create_event(const struct bpf_program *program, unsigned int id)
{
	return link_perf_event(
		program, &(struct perf_event_attr){ PERF_TYPE_TRACEPOINT, .config = id }, -1, 0);
}

/* Probes made through perf vanish with their descriptor, unlike those made through tracefs. */
static int link_probe(const struct bpf_program *program, const char *kind, const char *text,
		      uint64_t place, pid_t pid, bool on_return, uint64_t cookie)
{
	g_autofree char *path = g_strdup_printf("/sys/bus/event_source/devices/%s/type", kind);
	struct perf_event_attr attributes = { .config = on_return,
					      .config1 = (uintptr_t)text,
					      .config2 = place };
	g_autofree char *type = NULL;

	if (!g_file_get_contents(path, &type, NULL, NULL)) {
		errno = EOPNOTSUPP;
		return -1;
	}
	attributes.type = strtoul(type, NULL, 10);
	return link_perf_event(program, &attributes, pid, cookie);
}

int link_create_kprobe(const struct bpf_program *program, const char *name, uint64_t address,
		       bool on_return, uint64_t cookie)
{
	return link_probe(program, "kprobe", name, address, -1, on_return, cookie);
}

int link_create_session(const struct bpf_program *program, const char **names,
			const uint64_t *addresses, const uint64_t *cookies, uint32_t count)
{
	union bpf_attr request;

	memset(&request, 0, sizeof(request));
	request.link_create.prog_fd = bpf_program__fd(program);
	request.link_create.attach_type = bpf_program__expected_attach_type(program);
	request.link_create.kprobe_multi.cnt = count;
	request.link_create.kprobe_multi.syms = (uintptr_t)names;
	request.link_create.kprobe_multi.addrs = names ? 0 : (uintptr_t)addresses;
	request.link_create.kprobe_multi.cookies = (uintptr_t)cookies;
	return syscall(SYS_bpf, BPF_LINK_CREATE, &request, sizeof(request));
}

int link_create_uprobe(const struct bpf_program *program, const char *path, uint64_t offset,
		       pid_t pid, bool on_return, uint64_t cookie)
{
	return link_probe(program, "uprobe", path, offset, pid, on_return, cookie);
}

uint64_t link_program_misses(const struct bpf_program *program)
{
	struct bpf_prog_info info = { 0 };
	uint32_t length = sizeof(info);

	bpf_obj_get_info_by_fd(bpf_program__fd(program), &info, &length);
	return info.recursion_misses;
}
