AC_PREREQ([2.69])
AC_INIT([addrsweep], [2.0])
AC_CONFIG_SRCDIR([src/main.c])
AC_CONFIG_AUX_DIR([.build-aux])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[
#if __GNUC__ < 16 && __clang_major__ < 22
#error
#endif
]])], [], [AC_MSG_ERROR([addrsweep is in C23, and needs GCC 16 or clang 22: name one with CC=])])
AC_SYS_LARGEFILE
AM_PROG_AR
AC_PROG_RANLIB

dnl Every missing library is named at once, with its packages.
missing=
m4_define([NOTE_MISSING], [missing="$missing
  $1 (Debian: $2; Fedora: $3)"])

m4_ifndef([PKG_CHECK_MODULES],
          [m4_fatal([pkg-config is missing (Debian: pkgconf; Fedora: pkgconf-pkg-config)])])
PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"], [NOTE_MISSING([pkg-config], [pkgconf], [pkgconf-pkg-config])])
PKG_CHECK_MODULES([ELFUTILS], [libdw >= 0.188 libelf], [],
                  [NOTE_MISSING([libdw and libelf 0.188 or later], [libdw-dev], [elfutils-devel])])
PKG_CHECK_MODULES([ISAL], [libisal], [], [NOTE_MISSING([ISA-L], [libisal-dev], [isa-l-devel])])
PKG_CHECK_MODULES([ZSTD], [libzstd], [], [NOTE_MISSING([zstd], [libzstd-dev], [libzstd-devel])])
PKG_CHECK_MODULES([PCRE2], [libpcre2-8], [], [NOTE_MISSING([PCRE2], [libpcre2-dev], [pcre2-devel])])
PKG_CHECK_MODULES([PROTOBUF_C], [libprotobuf-c], [],
                  [NOTE_MISSING([protobuf-c], [libprotobuf-c-dev], [protobuf-c-devel])])
AC_CHECK_PROGS([PROTOC_C], [protoc-c])
AS_IF([test -z "$PROTOC_C"],
      [NOTE_MISSING([protoc-c], [protobuf-c-compiler], [protobuf-c-compiler])])

dnl Debian keeps libiberty's headers in a folder of their own, and Fedora does not.
AC_DEFINE([HAVE_DECL_BASENAME], [1], [Keeps libiberty from declaring basename.])
AC_CHECK_HEADERS([libiberty/demangle.h demangle.h], [has_libiberty=yes; break])
AS_IF([test "$has_libiberty" = yes],
      [AC_SEARCH_LIBS([rust_demangle_callback], [iberty], [], [has_libiberty=no])])
AS_IF([test "$has_libiberty" != yes], [NOTE_MISSING([libiberty], [libiberty-dev], [binutils-devel])])

AC_SEARCH_LIBS([pthread_create], [pthread])

AC_ARG_WITH([debuginfod],
            [AS_HELP_STRING([--without-debuginfod], [never download debug files])],
            [], [with_debuginfod=yes])
AS_IF([test "$with_debuginfod" != no], [
  dnl Only the header: the library is loaded when it is first needed.
  PKG_CHECK_MODULES([DEBUGINFOD], [libdebuginfod], [],
                    [NOTE_MISSING([libdebuginfod, unless --without-debuginfod],
                                  [libdebuginfod-dev], [elfutils-debuginfod-client-devel])])
  AC_SEARCH_LIBS([dlopen], [dl])
  has_debuginfod=1
], [has_debuginfod=0])
AC_SUBST([has_debuginfod])
AC_DEFINE_UNQUOTED([HAVE_DEBUGINFOD], [$has_debuginfod], [Whether to ask debuginfod servers.])

AS_IF([test -n "$missing"], [AC_MSG_ERROR([these are missing:$missing])])

dnl Only `make check` needs this, and it fails without it.
PKG_CHECK_MODULES([CMOCKA], [cmocka], [], [CMOCKA_LIBS=-lcmocka])

AC_CONFIG_HEADERS([src/config.h])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
