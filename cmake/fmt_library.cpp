// The one copy of fmt's compiled part. Debian ships it only as a shared library, which the program must not
// need, and using fmt as headers alone would triple the time that every file takes to compile.

#define FMT_HEADER_ONLY
#include <fmt/format.h>
