/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The user-space side of bpf/gate.h. One gate may serve any number of BPF objects. */
#pragma once

#include <bpf/libbpf.h>

#include "bpf/gate_config.h"
#include "kernel/tasks.h"

typedef struct gate gate_t;
/* Follows the spec's tasks from now until it is closed. */
struct gate *gate_open(const struct spec *spec, const struct launch *launch, GError **error);
void gate_close(struct gate *gate);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gate_t, gate_close)

/*
 * Before a skeleton is loaded: pass `&skeleton->rodata->gate` and `skeleton->maps.gate_tasks`.
 * A NULL gate admits every task, fntop's too.
 */
void gate_configure(const struct gate *gate, struct gate_config *config, struct bpf_map *tasks);
