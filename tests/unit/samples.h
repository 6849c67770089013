/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Seeded snapshots in which every member has a value, and files of a test's own. */
#pragma once

#include "model/snapshot.h"

struct sample_size {
	unsigned int watches, moments, parts, calls, functions, nodes, lines;
};

/* With `hostile`, names hold what would be markup, a formula or an escape sequence somewhere. */
struct snapshot *random_snapshot(uint32_t seed, const struct sample_size *size, bool hostile);

/* Fails the test unless all that is saved is equal. It does not rely on the schema. */
void assert_snapshots_equal(const struct snapshot *a, const struct snapshot *b);

/* A folder that lasts as long as the test, and files in it. */
const char *sample_folder(void);
char *sample_path(const char *name);
char *sample_file(const char *name, const char *data, gssize length);
