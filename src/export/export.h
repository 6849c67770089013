/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The table of formats, and saving a snapshot in one of them. */
#pragma once

#include "model/snapshot.h"

/* For a format that can take a trace of any length, a line at a time. */
struct stream_ops {
	void *(*begin)(GString *out, const struct spec *spec); /* all three append to `out` */
	void (*line)(void *state, const struct line *line);
	void (*end)(void *state); /* frees the state */
};

enum {
	NEEDS_WATCHES = 1,
	NEEDS_GRAPH = 2,
};

struct format {
	const char *name; /* for --format */
	const char *extension; /* with its dot */
	const char *help; /* untranslated */
	bool (*write)(GString *out, const struct snapshot *snapshot, GError **error);
	const struct stream_ops *stream; /* or NULL */
	unsigned int needs; /* it has nothing to say without one of these */
	bool public; /* holds no addresses or arguments, so anyone may read the file */
};

extern const struct format formats[]; /* the snapshot comes first; ends with a NULL name */

/* By `name`, or if that is NULL by the extension of `path`. No extension means a snapshot. */
const struct format *format_choose(const char *name, const char *path, GError **error);
/* Fails if a result that has only `has`, of the NEEDS bits, cannot be put in this format. */
bool format_check(const struct format *format, unsigned int has, GError **error);
unsigned int format_output_flags(const struct format *format, bool replace);

bool export_write(GString *out, const struct format *format, const struct snapshot *snapshot,
		  GError **error);
/* `format` may be NULL. See export/output.h for how the file is written. */
bool export_save(const struct snapshot *snapshot, const char *path, const char *format,
		 bool replace, GError **error);

/* What `fntop diff` prints. */
void diff_text_write(GString *out, const struct snapshot *old, const struct snapshot *new);
