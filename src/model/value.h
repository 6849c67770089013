/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Arguments and results: their types, which need no BTF once read, and their text. */
#pragma once

#include "model/error.h"

#define PROTOTYPE_MAX_PARAMETERS 6

enum value_kind {
	VALUE_UNKNOWN, /* a raw register */
	VALUE_VOID,
	VALUE_SIGNED,
	VALUE_UNSIGNED,
	VALUE_BOOL,
	VALUE_ENUM,
	VALUE_POINTER,
};

struct value_type {
	enum value_kind kind;
	uint8_t size; /* bytes */
	char *pointee; /* of a pointer: "char", "struct file"; may be NULL */
	GHashTable *names; /* of an enum: GINT_TO_POINTER(value) to its name */
};

extern const struct value_type value_unknown; /* a whole register */

struct parameter {
	char *name;
	struct value_type type;
};

struct prototype {
	struct value_type result;
	unsigned int count; /* the leading parameters that take one register each */
	struct parameter parameters[PROTOTYPE_MAX_PARAMETERS];
};

void prototype_free(struct prototype *prototype);

/* The negative errno that a result carries, or 0. */
int value_errno(const struct value_type *type, uint64_t raw);
/* "ENOENT" for -2, the kernel's private codes too; NULL if there is no name. */
const char *value_errno_name(int code);

/* "-100", "0x1", "3 [HK_TYPE_RCU]" */
void value_append(GString *out, const struct value_type *type, uint64_t raw);
/* As above, and "-2 [ENOENT]". Appends nothing for void. */
void value_append_result(GString *out, const struct value_type *type, uint64_t raw);
/* "dfd=-100, how=0xff11" */
void value_append_arguments(GString *out, const struct prototype *prototype, const uint64_t *raw);
