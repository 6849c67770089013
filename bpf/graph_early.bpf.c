/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The graph's programs, for kernels whose session functions take nothing, or that have none. */
#include "bpf/kernel.h"

extern bool bpf_session_is_return(void) __ksym __weak;
extern __u64 *bpf_session_cookie(void) __ksym __weak;

#define session_is_return(context) bpf_session_is_return()
#define session_cookie(context) bpf_session_cookie()

#include "bpf/graph.h"
