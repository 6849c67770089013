/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A saved snapshot, from its JSON. See fntop-snapshot(5). */
#pragma once

#include "model/schema.h"

/* What is returned keeps every rule of the model, whatever the text holds. */
struct snapshot *snapshot_json_read(const char *text, size_t length, GError **error);

/* Checks the rules that hold between the members of a snapshot. */
bool snapshot_verify(const struct snapshot *snapshot, GError **error);
/* Whether linear rows can be counted without overflow. */
bool layout_is_sound(const struct layout *layout);
