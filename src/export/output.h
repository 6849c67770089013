/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Files that appear whole or not at all, made with the rights of the invoking user. A path that
 * names a pipe or a device, or is "-" for standard output, is written directly.
 */
#pragma once

#include "model/error.h"

enum {
	OUTPUT_REPLACE = 1, /* otherwise a file at the path gives ERROR_EXISTS */
	OUTPUT_PUBLIC = 2, /* otherwise only the owner may read it */
	OUTPUT_PARENTS = 4, /* make missing folders */
};

bool output_save(const char *path, const char *data, size_t length, unsigned int flags,
		 GError **error);

/* The same in steps. Freeing an output that was not committed leaves nothing behind. */
typedef struct output output_t;
struct output *output_open(const char *path, unsigned int flags, GError **error);
bool output_write(struct output *output, const char *data, size_t length, GError **error);
/* A pipe whose reader has gone, as after `| head`, is no error. */
bool output_is_unheard(const struct output *output);
/* `path` is NULL, or another name in the same folder to use instead. */
bool output_commit(struct output *output, const char *path, GError **error);
void output_free(struct output *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(output_t, output_free)
