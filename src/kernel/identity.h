/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The user behind sudo, and acting with that user's rights. */
#pragma once

#include <sys/types.h>

#include "model/error.h"

struct identity {
	uid_t uid;
	gid_t gid;
	gid_t *groups;
	int group_count;
	char *name, *home; /* NULL for a user who has no account entry */
};

typedef struct identity identity_t;
/* NULL unless this process is root on behalf of another user. */
struct identity *identity_invoker(void);
void identity_free(struct identity *identity);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(identity_t, identity_free)

/* Becomes that user for good. Safe between fork and exec. On failure errno tells why. */
bool identity_assume(const struct identity *identity);

/* Calls `work` with the invoking user's rights and waits. Other threads keep their own. */
bool identity_run(bool (*work)(void *data, GError **error), void *data, GError **error);

/*
 * Gives up root for good: becomes the invoking user and drops every capability. Root who stands
 * for nobody else keeps only the right to open files. Call it before any thread starts.
 */
bool privilege_drop(GError **error);
