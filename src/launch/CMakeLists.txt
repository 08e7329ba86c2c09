# zlib is loaded on first use (see report/lazy.h), so only its header is needed here.
pkg_check_modules(ZLIB REQUIRED zlib)
belay_room(launch USES belay_program belay_report belay_base m)
