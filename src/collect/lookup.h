/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the running kernel's addresses stand for, as the assembler and the decoder ask it. */
#pragma once

#include "decode/decoder.h"
#include "kernel/kernel.h"

typedef struct lookup lookup_t;
/*
 * Fails if the kernel hides its addresses. It has prototypes if the spec shows values. Pass
 * `traced` if the records will be ftrace's, which may spare it the reading of all symbols.
 */
struct lookup *lookup_new(struct kernel *kernel, const struct spec *spec,
			  const struct functions *traced, GError **error);
void lookup_free(struct lookup *lookup);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lookup_t, lookup_free)

struct labeller lookup_labeller(struct lookup *lookup);
/* An address in the middle of the kernel's own code. */
uint64_t lookup_some_code(const struct lookup *lookup);
/* Lent; NULL if unknown. */
const struct symbol *lookup_symbol(struct lookup *lookup, uint64_t address);
const struct prototype *lookup_prototype(struct lookup *lookup, uint64_t function);
/* As the `place` of a decoder's host. */
const char *lookup_place(struct lookup *lookup, uint64_t address, bool offset);
