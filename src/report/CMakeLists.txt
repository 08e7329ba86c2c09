# libunwind and libdw are loaded on first use (see lazy.h), so only their headers are needed here.
pkg_check_modules(LIBDW REQUIRED libdw)
pkg_check_modules(LIBUNWIND REQUIRED libunwind)
belay_room(report USES belay_base PkgConfig::JANSSON PkgConfig::XXHASH)
