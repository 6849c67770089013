/* SPDX-License-Identifier: GPL-2.0-or-later */
/* --light: learns from function_graph which functions run under the roots, and hooks only those. */
#pragma once

#include "collect/source.h"

/* With `bpf` they get BPF hooks; without, ftrace's filter is narrowed to them. */
struct source *light_open(const struct source_request *request, bool bpf, const char *reason,
			  GError **error);
