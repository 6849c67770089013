/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The single calls that a BPF watch keeps, and the stacks at which its calls waited. */
#pragma once

#include "collect/watch_hooks.h"

/* Both arguments must outlive it; `symbols` may be NULL. */
struct cause *cause_new(const struct hooks *hooks, const struct symbols *symbols);
void cause_free(struct cause *cause);

void cause_drain(struct cause *cause);
/* Forgets the kept calls. Their times count from now. */
void cause_reset(struct cause *cause);
void cause_read_blockages(struct cause *cause, struct watch *watch);
/* Call it once the watch has its total, which says what a percentile of --slow is. */
void cause_read_calls(const struct cause *cause, struct watch *watch);
