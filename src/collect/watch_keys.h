/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The keys of `by` and `where`: which ones a member has, and how the kernel reads and tests them. */
#pragma once

#include "collect/watch_plan.h"

#define KEY_TEXT_SIZE 16

struct key key_of_parameter(const struct parameter *parameter, unsigned int number);
const struct key *keys_find(const GArray *keys, const char *name); /* or NULL */

/* Copies the name, with `prefix` before it if it is taken. */
void keys_add(struct member *member, struct key key, const char *prefix);
void keys_add_common(struct member *member); /* those of the task and the CPU */
void keys_add_result(struct member *member, struct key result); /* retval and errno */

/* Fills in the site of each member, and drops the members that `where` rules out. */
bool keys_resolve(struct plan *plan, GError **error);

const char *syscall_name(uint64_t number); /* or NULL */
