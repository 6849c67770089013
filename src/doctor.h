/* SPDX-License-Identifier: GPL-2.0-or-later */
/* `fntop doctor`: what this kernel can do, and why not. It hooks nothing. */
#pragma once

#include "model/error.h"

/* Fails if no engine can work here. */
bool doctor_run(GError **error);
