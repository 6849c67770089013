AC_INIT([fntop], [0.1.0])
AC_CONFIG_SRCDIR([src/model/spec.h])
AC_CONFIG_AUX_DIR([aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
: ${ARFLAGS=cr}
AC_SUBST([ARFLAGS])
AM_PROG_AR
AC_PROG_RANLIB
AC_CANONICAL_HOST
AM_GNU_GETTEXT([external])
AM_GNU_GETTEXT_VERSION([0.21])

AC_ARG_VAR([CLANG], [the compiler of the BPF programs])
AC_ARG_VAR([BPFTOOL], [the maker of the BPF skeletons])
AC_PATH_PROG([CLANG], [clang])
AC_PATH_PROG([BPFTOOL], [bpftool], [], [$PATH:/usr/sbin:/sbin])
AS_IF([test -z "$CLANG" || test -z "$BPFTOOL"],
      [AC_MSG_ERROR([clang and bpftool are needed to build the BPF programs])])

AS_CASE([$host_cpu], [x86_64], [BPF_ARCH=x86], [aarch64], [BPF_ARCH=arm64],
	[AC_MSG_ERROR([fntop runs on x86-64 and arm64])])
AC_SUBST([BPF_ARCH])
AC_SUBST([MULTIARCH], [`$CC -print-multiarch`])

PKG_CHECK_MODULES([GLIB], [glib-2.0 >= 2.74])
PKG_CHECK_MODULES([KERNEL], [libbpf >= 1.1 libtracefs >= 1.6 libtraceevent >= 1.7 libelf])
PKG_CHECK_MODULES([FILES], [json-c libtracecmd >= 1.3])
PKG_CHECK_MODULES([CURSES], [ncursesw])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make warnings errors])])
AS_IF([test "$enable_werror" = yes], [WERROR=-Werror])
AC_SUBST([WERROR])

AC_CONFIG_FILES([Makefile po/Makefile.in])
AC_OUTPUT
