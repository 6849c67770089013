/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Saved files, read to their end. source_open_files() reads them a slice at a time. */
#pragma once

#include "model/snapshot.h"

/* Reads `path` in place of the spec's inputs. `tell`, if given, hears what share has been read. */
struct snapshot *files_read(const struct spec *spec, const char *path,
			    void (*tell)(void *data, double share), void *data, GError **error);
