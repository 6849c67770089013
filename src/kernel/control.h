/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The control files of tracefs, read in the form in which they can be written back. */
#pragma once

#include "model/error.h"

/* Words with one space between them; lists are sorted. NULL if the file cannot be read. */
char *control_read(const char *folder, const char *file);
/* Whether it is certain that writing `value` would change nothing. */
bool control_is(const char *folder, const char *file, const char *value);
bool control_exists(const char *folder, const char *file);
/* Replaces the content. `value` must be fntop's own text or the kernel's, never a user's. */
bool control_write(const char *folder, const char *file, const char *value, GError **error);
bool control_append(const char *folder, const char *file, const char *value, GError **error);
/* The folder of each CPU whose buffer holds records. */
GStrv control_filled_buffers(const char *folder);
