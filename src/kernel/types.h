/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What BTF says of the functions of the kernel and its modules. Any thread may ask. */
#pragma once

#include "model/value.h"

typedef struct types types_t;
struct types *types_load(GError **error);
struct types *types_ref(struct types *types);
void types_unref(struct types *types);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(types_t, types_unref)

/* `module` is NULL for built-in code. Both return NULL for a function that BTF lacks. */
struct prototype *types_prototype(struct types *types, const char *name, const char *module);
char *types_declaration(struct types *types, const char *name, const char *module);

/* The arguments of a raw tracepoint; NULL if there is no such tracepoint. */
struct prototype *types_tracepoint(struct types *types, const char *name);

/* The function's BTF id if fentry and fexit can describe its arguments, or else 0. */
uint32_t types_trampoline_id(struct types *types, const char *name, const char *module);

/* The value of an enumerator such as "BPF_TRACE_FSESSION", or -1: a probe for features. */
int types_enumerator(struct types *types, const char *enumeration, const char *name);
bool types_has_member(struct types *types, const char *structure, const char *member);
