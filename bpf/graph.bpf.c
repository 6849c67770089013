/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The graph's programs, for kernels whose session functions take the context. */
#include "bpf/kernel.h"

extern bool bpf_session_is_return(void *context) __ksym;
extern __u64 *bpf_session_cookie(void *context) __ksym;

#define session_is_return(context) bpf_session_is_return(context)
#define session_cookie(context) bpf_session_cookie(context)

#include "bpf/graph.h"
