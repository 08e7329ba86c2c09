belay_room(program USES belay_base PkgConfig::JANSSON PkgConfig::XXHASH)
