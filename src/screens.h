/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs the screens, as their host. */
#pragma once

#include "cli.h"

bool screens_run(const struct invocation *invocation, GError **error);
