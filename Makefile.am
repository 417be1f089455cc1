AM_CPPFLAGS = -D_GNU_SOURCE -include src/config.h -iquote $(srcdir)/src \
	$(ELFUTILS_CFLAGS) $(DEBUGINFOD_CFLAGS) $(ISAL_CFLAGS) $(ZSTD_CFLAGS) $(PCRE2_CFLAGS)
AM_CFLAGS = -std=gnu11 -pthread -Wall -Wextra -Wconversion -Wshadow -Wformat=2 \
	-Wmissing-prototypes -Wstrict-prototypes -Wvla
LDADD = libaddrsweep.a $(ELFUTILS_LIBS) $(ISAL_LIBS) $(ZSTD_LIBS) $(PCRE2_LIBS)

bin_PROGRAMS = addrsweep
addrsweep_SOURCES = src/main.c

noinst_LIBRARIES = libaddrsweep.a
ARFLAGS = cr
include src/sources.am
include tests/tests.am
