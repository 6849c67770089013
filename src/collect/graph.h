/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The choice between the graph engines. */
#pragma once

#include "kernel/kernel.h"

/* A few lines for `fntop doctor`: which engine runs for what on this kernel, and why. */
char *graph_describe_engines(struct kernel *kernel);
