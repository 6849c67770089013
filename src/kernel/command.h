/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A launched command. It waits before exec until it is released, and never runs if fntop dies first. */
#pragma once

#include "kernel/tasks.h"

struct command {
	struct launch launch;
	char *name;
	int channel; /* releases it, and brings back the errno of a failed exec */
	int output; /* with `capture`, all that it writes; otherwise -1 */
};

/* Call it before any thread starts. With `capture` it gets a terminal of its own, and no input. */
struct command *command_start(const struct spec *spec, bool capture, GError **error);
bool command_release(struct command *command, GError **error);
/* After SIGCHLD: whether it has just ended. `status` is as waitpid() gives it. */
bool command_reap(struct command *command, int *status);
/* Sends SIGTERM if it still runs. */
void command_free(struct command *command);
