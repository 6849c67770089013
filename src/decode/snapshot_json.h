/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A saved snapshot, from its JSON. See fntop-snapshot(5). */
#pragma once

#include "model/snapshot.h"

#define SNAPSHOT_MAX_BYTES (512 << 20)
#define SNAPSHOT_MAX_VALUES 40000000
#define SNAPSHOT_MAX_OBJECTS 1000000
#define SNAPSHOT_MAX_ROWS 4000000 /* of one table */
#define SNAPSHOT_MAX_NESTING 32
#define SNAPSHOT_MAX_DEPTH 1024 /* of calls within calls */

/* What is returned keeps every rule of the model, whatever the text holds. */
struct snapshot *snapshot_json_read(const char *text, size_t length, GError **error);

/* Checks the rules that hold between the members of a snapshot. */
bool snapshot_verify(const struct snapshot *snapshot, GError **error);
/* Whether linear rows can be counted without overflow. */
bool layout_is_sound(const struct layout *layout);
