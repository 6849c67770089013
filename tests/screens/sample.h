/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Made-up results with known figures, as a collector would give them for a spec. */
#pragma once

#include "model/catalog.h"
#include "model/snapshot.h"

/* A task's name that would retitle the window and clear it. */
#define HOSTILE_NAME "\033]0;x\a\033[2J\xff"

/* `options` are NAME=VALUE words from the table of settings. */
struct spec *sample_spec(const char *options);

/*
 * In each second a watch has 95 calls of 300 us by "reader" and 5 of 5 ms by a hostile name, and
 * one more of 2 us for each character of its own name. A watch named "idle" has none.
 *
 * The graph has 20 calls of do_fsync a second: 19 of 100 us, and one of 2.1 ms that alone calls
 * jbd2_log_wait_commit and fails.
 */
struct snapshot *sample_snapshot(const struct spec *spec, unsigned int seconds);
/*
 * Sets a graph of `calls` root calls that fill the tree of paths, the trace and each kept call's tree
 * with `functions` names. A tenth of the calls are of "_raw_spin_lock".
 */
void sample_add_thicket(struct snapshot *snapshot, unsigned int functions, unsigned int calls);
struct catalog *sample_catalog(void);
