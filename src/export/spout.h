/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A file that takes a trace line by line in one thread, and is closed or replaced in another. */
#pragma once

#include "export/export.h"
#include "model/record.h"

struct spout *spout_open(const char *path, const struct format *format, const struct spec *spec,
			 GError **error);
void spout_free(struct spout *spout);

/* Its flush() turns false once a write has failed, or nobody reads any more. */
const struct line_sink *spout_sink(struct spout *spout);
bool spout_has_lines(const struct spout *spout); /* once the sink is idle */
uint64_t spout_size(struct spout *spout);

/* Completes the file under `name`, if that is not NULL. With `again`, later lines go to a new one. */
bool spout_commit(struct spout *spout, const char *name, bool again, GError **error);
