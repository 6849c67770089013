/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One file of one kind, on its way into a snapshot. */
#pragma once

#include "collect/input.h"
#include "model/assembler.h"

#define IMPORT_PIECE (1 << 20)

/* All is lent for the life of the importer. */
struct import {
	struct input *input;
	GString *buffer; /* holds the start of the file at first; the importer may take it */
	const struct spec *spec;
	const struct line_sink *sink;
	bool once; /* the spec will not change, so nothing is read twice */
	bool done; /* set by step() */
	double progress;
};

struct importer {
	void *(*open)(struct import *import, GError **error);
	/* Does a few milliseconds of work. */
	bool (*step)(void *state, GError **error);
	/* What has been read so far; NULL if that is nothing yet. */
	struct snapshot *(*report)(void *state);
	void (*close)(void *state);
};

extern const struct importer snapshot_importer, text_importer, dat_importer;

/* For the importers of records: the spec to assemble by, which fails if records cannot serve it. */
struct spec *import_spec(const struct import *import, GError **error);
struct assembler_setup import_setup(const struct import *import, const struct spec *spec);
void import_admit_threads(struct assembler *assembler, const struct spec *spec);
