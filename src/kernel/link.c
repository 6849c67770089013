/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "kernel/link.h"

#include <bpf/bpf.h>
#include <sys/syscall.h>
#include <unistd.h>

bool link_has_multi(struct types *types)
{
	return types_enumerator(types, "bpf_attach_type", "BPF_TRACE_FEXIT_MULTI") >= 0;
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

uint64_t link_program_misses(const struct bpf_program *program)
{
	struct bpf_prog_info info = { 0 };
	uint32_t length = sizeof(info);

	bpf_obj_get_info_by_fd(bpf_program__fd(program), &info, &length);
	return info.recursion_misses;
}
