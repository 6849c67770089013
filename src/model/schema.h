/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The members of a saved snapshot, in one description that its writer and its reader share.
 *
 * A file that a release saved must open whole in every later one. So names and words here are never
 * changed or given a new meaning. New ones may be added freely, as readers pass over what they do
 * not know and take what is absent as zero; raise the version only if an older reader would
 * misread the file. fntop-snapshot(5) describes each name.
 */
#pragma once

#include "model/snapshot.h"

#define SNAPSHOT_FORMAT "fntop-snapshot"
#define SNAPSHOT_VERSION 1

/* The reader refuses more, so the writer never saves more. */
#define SNAPSHOT_MAX_BYTES (512 << 20)
#define SNAPSHOT_MAX_VALUES 40000000
#define SNAPSHOT_MAX_OBJECTS 1000000
#define SNAPSHOT_MAX_ROWS 4000000 /* of one table */
#define SNAPSHOT_MAX_DEPTH 1024 /* of calls within calls; the assembler follows fewer */

/* The order in which a writer leaves members out, until the rest is within the limits. */
enum spare { SPARE_NEVER, SPARE_CALL_TREES, SPARE_SINGLES, SPARE_PATHS, SPARES };

enum field_type {
	FIELD_UNSIGNED,
	FIELD_SIGNED,
	FIELD_REGISTER, /* uint64_t, as a string that no JSON reader rounds */
	FIELD_FLAG,
	FIELD_WORD, /* an index into `words` */
	FIELD_TEXT,
	FIELD_LIST, /* GStrv */
	FIELD_NOTES, /* a list that also tells what the writer has left out */
	FIELD_COUNTS, /* an array of uint32_t */
	FIELD_PARENT, /* uint32_t, or null for NODE_NONE */
	FIELD_SPEC,
	FIELD_HISTOGRAM,
	FIELD_OBJECT, /* a `shape` in place */
	FIELD_POINTER, /* to a `shape`; may be NULL */
	FIELD_OBJECTS, /* GPtrArray of `shape` */
	FIELD_TABLE, /* GArray of `shape`, saved as one array for each field */
};

struct field {
	const char *name;
	enum field_type type;
	size_t offset, size;
	const struct shape *shape;
	const char *const *words; /* ends with NULL */
	bool required;
	enum spare spare;
};

struct shape {
	const struct field *fields; /* ends with a NULL name */
	void *(*create)(void); /* for those that are held by pointer */
	size_t strings; /* the offset of a GStringChunk * that owns its texts, if not 0 */
};

extern const struct shape snapshot_shape, layout_shape;

/* Checks the bytes, values and objects of a file's text, without parsing it. */
bool schema_check_size(const char *text, size_t length, GError **error);

/* For a field of 1, 2, 4 or 8 bytes. Storing cuts the value to that size. */
uint64_t field_load(const struct field *field, const void *place);
void field_store(const struct field *field, void *place, uint64_t value);
