/* SPDX-License-Identifier: GPL-2.0-or-later */
/* All that runs without the screens. Results go to standard output, and all else to standard error. */
#pragma once

#include "cli.h"

bool batch_measure(const struct invocation *invocation, GError **error);
bool batch_diff(const struct spec *spec, GError **error);
bool batch_list(const struct spec *spec, GError **error);

/* "fntop: MESSAGE" on standard error, with any text from outside made harmless. */
void batch_say(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* A reader that has gone away is no error. */
bool batch_print(const GString *text, GError **error);
