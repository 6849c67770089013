/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Gives each distinct name a small number, straight from the bytes of a line. */
#pragma once

#include "decode/text_line.h"

#define NAMES_MAX (1 << 20)
#define NAME_MAX_LENGTH 600

struct names *names_new(void);
void names_free(struct names *names);

/* From 1 up; or 0 beyond the limits. TEXT_LINE_SLACK bytes after the name must be readable. */
uint32_t names_number(struct names *names, struct span name);
const char *names_text(const struct names *names, uint32_t number); /* NULL if there is none */
