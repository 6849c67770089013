/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds where the error of a failed root call came from. */
#pragma once

#include "model/call.h"

/*
 * Sets MARK_ERROR_CHAIN and MARK_ERROR_ORIGIN in `lines` (struct line), the last of which ends the
 * root. There is no origin if none of its callees has a known result, or if one on the way is unread.
 */
void blame_mark(GArray *lines);
