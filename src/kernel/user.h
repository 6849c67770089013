/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The functions of programs and libraries, as uprobes need them. */
#pragma once

#include "kernel/tasks.h"

struct user_function {
	char *name;
	uint64_t offset; /* in the file */
};

struct user_match {
	char *path; /* reaches the file from here, even if it is in a container */
	GArray *functions; /* struct user_function */
	GStrv skipped; /* "function: why it must not be probed" */
};

/* The process whose libraries a short name such as "libc" means; or 0. */
pid_t user_process(const struct spec *spec, const struct launch *launch);

/*
 * Resolves FILE:GLOB. Code that a return probe could harm is refused: Go always, and C++ and Rust
 * unless `unsafe`.
 */
typedef struct user_match user_match_t;
struct user_match *user_find(const char *pattern, pid_t pid, bool unsafe, GError **error);
void user_match_free(struct user_match *match);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(user_match_t, user_match_free)

/* "FILE:SYMBOL" for the program and the C library of a process; with pid 0, for the C library. */
GStrv user_list(pid_t pid);
